; The first hidden argument of version 5 is the number of workgroups.
; has: amdhsa_code_object_version 5
; launch: {"kernel": "k", "grid": [6, 1, 1], "workgroup": [2, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[3]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h, align 8
  store i32 %v, ptr addrspace(1) %out
  ret void
}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 500}
