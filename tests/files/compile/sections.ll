; A section of the user's own is kept, with flags that suit all that is in it.
; has: \.section "fast","ax",@progbits.*\.p2align 10
; has: (\.section "table","aw",@progbits.*){2}
; lacks: \.data\.mine
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[6]]}
target triple = "amdgcn-amd-amdhsa"
@a = addrspace(1) constant i32 1, section "table"
@b = addrspace(1) global i32 2, section "table"
@c = addrspace(1) global i32 3, section ".data.mine"
define amdgpu_kernel void @k(ptr addrspace(1) %out) section "fast" align 1024 {
  %a = load volatile i32, ptr addrspace(1) @a
  %b = load i32, ptr addrspace(1) @b
  %c = load i32, ptr addrspace(1) @c
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
