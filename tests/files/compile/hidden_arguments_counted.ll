; Only the hidden arguments within the stated bytes are there.
; has: kernarg_size 32.*hidden_remainder_z
; lacks: hidden_global_offset_x
; launch: {"kernel": "k", "grid": [6, 1, 1], "workgroup": [2, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[3]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-implicitarg-num-bytes"="24" {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h, align 8
  store i32 %v, ptr addrspace(1) %out
  ret void
}
