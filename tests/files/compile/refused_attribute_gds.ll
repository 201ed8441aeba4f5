; error: `amdgpu-gds-size`
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "amdgpu-gds-size"="16" {
  ret void
}
