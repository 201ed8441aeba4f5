; chips: gfx900 gfx1100
; error: `-dpp`
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "target-features"="-dpp" {
  ret void
}
