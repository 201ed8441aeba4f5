; Only an odd integer exponent keeps the sign of the base. The float just above -1 is none.
; launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "f32", "data": [-0.99999994, -1, -2.9999998, -3]}],
;   "expect": [["inf", "-inf", "inf", "-inf"]]}
define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %p, i32 %id
  %y = load float, ptr addrspace(1) %at
  %r = call float @llvm.pow.f32(float -0.0, float %y)
  store float %r, ptr addrspace(1) %at
  ret void
}
