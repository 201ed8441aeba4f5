; Without dynamic LDS in the launch, an array without a size names the first local argument.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}, {"kind": "local", "bytes": 16}], "expect": [[9], null]}
target triple = "amdgcn-amd-amdhsa"
@words = external addrspace(3) global [0 x i32], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %extra) {
  store i32 9, ptr addrspace(3) @words
  %x = load i32, ptr addrspace(3) %extra
  store i32 %x, ptr addrspace(1) %out
  ret void
}
