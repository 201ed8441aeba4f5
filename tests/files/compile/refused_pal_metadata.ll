; error: `!amdgpu.pal.metadata`
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main() nounwind {
  ret void
}
!amdgpu.pal.metadata = !{!0}
!0 = !{i32 11794, i32 1}
