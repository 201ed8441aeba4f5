; The first hidden argument of version 4 is the global offset, which is zero, in the interpreter too.
; LLVM 18 and earlier give the flag this name.
; has: kernarg_size 64
; has: hidden_hostcall_buffer.*hidden_multigrid_sync_arg.*amdhsa.version: \[1, 1\]
; lacks: hidden_heap_v1|hidden_printf_buffer|\.workgroup_processor_mode|uses_dynamic_stack:
; launch: {"kernel": "k", "grid": [6, 1, 1], "workgroup": [2, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [7]}], "expect": [[0]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h, align 8
  store i32 %v, ptr addrspace(1) %out
  ret void
}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdgpu_code_object_version", i32 400}
