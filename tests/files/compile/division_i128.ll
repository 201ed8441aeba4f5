; Integers of 128 bits divide.
; launch: {"kernel": "udiv", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 0, 18446744073709551615, 18446744073709551615, 5, 9223372036854775808, 99, 12345]},
;            {"kind": "buffer", "type": "u64", "data": [2, 0, 1, 9223372036854775808, 3, 0, 18446744073709551609, 18446744073709551615]}]}
; launch: {"kernel": "urem", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 0, 18446744073709551615, 18446744073709551615, 5, 9223372036854775808, 99, 12345]},
;            {"kind": "buffer", "type": "u64", "data": [2, 0, 1, 9223372036854775808, 3, 0, 18446744073709551609, 18446744073709551615]}]}
; launch: {"kernel": "sdiv", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 0, 18446744073709551615, 18446744073709551615, 5, 9223372036854775808, 99, 12345]},
;            {"kind": "buffer", "type": "u64", "data": [2, 0, 1, 9223372036854775808, 3, 0, 18446744073709551609, 18446744073709551615]}]}
; launch: {"kernel": "srem", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [7, 0, 18446744073709551615, 18446744073709551615, 5, 9223372036854775808, 99, 12345]},
;            {"kind": "buffer", "type": "u64", "data": [2, 0, 1, 9223372036854775808, 3, 0, 18446744073709551609, 18446744073709551615]}]}
define amdgpu_kernel void @udiv(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i128, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i128, ptr addrspace(1) %b, i32 %id
  %x = load i128, ptr addrspace(1) %p
  %y = load i128, ptr addrspace(1) %q
  %r = udiv i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @urem(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i128, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i128, ptr addrspace(1) %b, i32 %id
  %x = load i128, ptr addrspace(1) %p
  %y = load i128, ptr addrspace(1) %q
  %r = urem i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @sdiv(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i128, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i128, ptr addrspace(1) %b, i32 %id
  %x = load i128, ptr addrspace(1) %p
  %y = load i128, ptr addrspace(1) %q
  %r = sdiv i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @srem(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i128, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i128, ptr addrspace(1) %b, i32 %id
  %x = load i128, ptr addrspace(1) %p
  %y = load i128, ptr addrspace(1) %q
  %r = srem i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}
