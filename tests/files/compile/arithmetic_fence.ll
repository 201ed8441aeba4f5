; No product is fused across an arithmetic fence. The buffers hold the float after 1 and its rounded
; square, so only a fused result is not zero.
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [1065353217]},
;            {"kind": "buffer", "type": "u32", "data": [1065353218]}],
;   "expect": [[0], null]}
define amdgpu_kernel void @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %a, i32 %id
  %q = getelementptr float, ptr addrspace(1) %b, i32 %id
  %x = load float, ptr addrspace(1) %p
  %y = load float, ptr addrspace(1) %q
  %m = fmul contract float %x, %x
  %n = fneg float %m
  %f = call float @llvm.arithmetic.fence.f32(float %n)
  %r = fadd contract float %f, %y
  store float %r, ptr addrspace(1) %p
  ret void
}
