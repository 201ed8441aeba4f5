; error: `\+precise-memory`
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "target-features"="+precise-memory" {
  ret void
}
