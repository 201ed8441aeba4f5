; Bytes that are only copied stay packed.
; run: compile --stop-after prepare
; chips: gfx900
; has: store_global
; lacks: \bi8\b
define amdgpu_kernel void @f(ptr addrspace(1) %p, <4 x i8> %v) {
  store <4 x i8> %v, ptr addrspace(1) %p
  ret void
}
