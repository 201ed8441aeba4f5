; In version 4 the buffers of `printf` and of host calls have one place, and the first gets it.
; has: offset: 32, .size: 8, .value_kind: hidden_printf_buffer
; lacks: hidden_hostcall_buffer
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h, align 8
  store i32 %v, ptr addrspace(1) %out
  ret void
}
!llvm.printf.fmts = !{!0}
!0 = !{!"1:1:4:x = %d\5Cn \22é\22 # }"}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 400}
