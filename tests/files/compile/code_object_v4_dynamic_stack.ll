; Version 4 cannot ask the runtime for a stack, so the kernel's fixed size has room for one.
; lacks: uses_dynamic_stack
; has: private_segment_fixed_size 4\d\d\d\n
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}, {"kind": "value", "type": "u32", "data": [100]}], "expect": [[100], null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %a = alloca i32, i32 %n, addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 99
  store volatile i32 %n, ptr addrspace(5) %p
  %x = load volatile i32, ptr addrspace(5) %p
  store i32 %x, ptr addrspace(1) %out
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
