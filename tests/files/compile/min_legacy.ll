; One v_min_legacy_f32 where HasFminFmaxLegacy holds (gfx700); a compare and a select elsewhere.
; gfx700 has: v_min_legacy_f32
; gfx700 count 1: \tv_
; gfx900 gfx1030 gfx1100 has: v_cmp_lt_f32.*v_cndmask_b32
; gfx900 gfx1030 gfx1100 count 2: \tv_
target triple = "amdgcn-amd-amdhsa"

define float @f(float %a, float %b) {
  %less = fcmp olt float %a, %b
  %r = select i1 %less, float %a, float %b
  ret float %r
}
