; A negative factor of a 24-bit product keeps its top byte, so a small one is an inline constant.
; has: v_mad_i32_i24 v\d+, (v\d+, -3|-3, v\d+),
; has: v_mul_i32_i24\S* v\d+, 0xffffff9b,
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": {"count": 8}}],
;   "expect": [[10, 0, 7, -101, 4, -202, 1, -303]]}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %small = mul i32 %id, -3
  %sum = add i32 %small, 10
  %large = mul i32 %id, -101
  %first = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %second = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %sum, ptr addrspace(1) %first
  store i32 %large, ptr addrspace(1) %second
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
