; error: section ".init_array"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() section ".init_array" {
  ret void
}
