; chips: gfx1100
; error: `@narrow`.*`@wide`.*wave sizes
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @narrow() "target-features"="+wavefrontsize32" {
  ret void
}
define amdgpu_kernel void @wide() "target-features"="+wavefrontsize64" {
  ret void
}
