; PAL does not preload a scratch resource.
; chips: gfx700 gfx900 gfx1030
; error: scratch memory under PAL
target triple = "amdgcn-amd-amdpal"
define amdgpu_kernel void @k(i32 %x) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %slot
  ret void
}
