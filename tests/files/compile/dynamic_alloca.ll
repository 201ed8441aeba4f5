; A stack array whose length is a kernel argument holds what is stored in it:
; each lane reads back its id + 9.
; has: \.amdhsa_uses_dynamic_stack 1.*\.uses_dynamic_stack: true
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]},
;   {"kind": "value", "type": "u32", "data": [4]}],
;   "expect": [[9, 10, 11, 12], null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n)  {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = alloca i32, i32 %n, align 4, addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %t
  %v = add i32 %t, 9
  store volatile i32 %v, ptr addrspace(5) %p
  %x = load volatile i32, ptr addrspace(5) %p
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %slot
  ret void
}
