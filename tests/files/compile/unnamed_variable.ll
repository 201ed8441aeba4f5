; Code refers to an unnamed variable by the symbol that its definition gets.
; has: "__unnamed_0"@rel32@lo.*\n__unnamed_0:
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[5]]}
@0 = private addrspace(1) global i32 5

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %x = load volatile i32, ptr addrspace(1) @0
  store i32 %x, ptr addrspace(1) %out
  ret void
}
