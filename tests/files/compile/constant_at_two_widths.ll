; One constant serves an instruction as a 32-bit factor and as a 64-bit addend.
; launch: {"kernel": "small", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 18446744073709551615]},
;            {"kind": "buffer", "type": "u64", "data": [0, 0]}]}
; launch: {"kernel": "top_bit", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 18446744073709551615]},
;            {"kind": "buffer", "type": "u64", "data": [0, 0]}]}
define amdgpu_kernel void @small(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i64, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i64, ptr addrspace(1) %b, i32 %id
  %x = load i64, ptr addrspace(1) %p
  %y = load i64, ptr addrspace(1) %q
  %low = trunc i64 %x to i32
  %wide = zext i32 %low to i64
  %product = mul i64 %wide, 1000
  %r = add i64 %product, 1000
  store i64 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @top_bit(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i64, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i64, ptr addrspace(1) %b, i32 %id
  %x = load i64, ptr addrspace(1) %p
  %y = load i64, ptr addrspace(1) %q
  %low = trunc i64 %x to i32
  %wide = zext i32 %low to i64
  %product = mul i64 %wide, 2147483649
  %r = add i64 %product, 2147483649
  store i64 %r, ptr addrspace(1) %p
  ret void
}
