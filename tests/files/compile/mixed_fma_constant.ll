; A mixed multiply-add takes its constant without another vector instruction.
; chips: gfx1100
; has: \tv_fma_mix_f32(_e32|_e64)? 
; count 1: \tv_
define float @f(half %a, float %b) {
  %wide = fpext half %a to float
  %r = call float @llvm.fma.f32(float %wide, float %b, float 63.0)
  ret float %r
}
