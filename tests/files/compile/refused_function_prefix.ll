; error: `prefix`
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() prefix i32 7 {
  ret void
}
