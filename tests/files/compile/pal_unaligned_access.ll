; PAL is not known to turn on unaligned accesses, so they are split.
; has: load_(ushort|u16).*ds_(write|store)_b16
; lacks: global_load_(dword|b32)|ds_(write|store)_b32
target triple = "amdgcn-amd-amdpal"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %l) {
  %x = load i32, ptr addrspace(1) %p, align 2
  store i32 %x, ptr addrspace(3) %l, align 2
  ret void
}
