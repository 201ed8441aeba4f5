; A 64-bit division tests whether its operands fit in 32 bits. Both ways give the right quotient.
; has: s_cbranch_execz
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "i64", "data": [100, 7, -100, 7, 4294967296, 3, 4294967295, 4294967295]}],
;   "expect": [[14, 2, -14, -2, 1431655765, 1, 1, 0]]}
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x i64], ptr addrspace(1) %data, i32 %id
  %second = getelementptr i64, ptr addrspace(1) %first, i32 1
  %x = load i64, ptr addrspace(1) %first
  %y = load i64, ptr addrspace(1) %second
  %quotient = sdiv i64 %x, %y
  %rest = srem i64 %x, %y
  store i64 %quotient, ptr addrspace(1) %first
  store i64 %rest, ptr addrspace(1) %second
  ret void
}
