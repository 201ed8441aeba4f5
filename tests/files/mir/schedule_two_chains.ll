; Where the ALU is pipelined, two chains of dependent instructions take turns. Elsewhere that gains nothing.
; run: compile --stop-after schedule
; gfx1030 gfx1100 has: v_mul_f32[^\n]*\n[^\n]*v_add_f32[^\n]*\n[^\n]*v_mul_f32[^\n]*\n[^\n]*v_add_f32
; gfx700 gfx900 lacks: v_add_f32.*v_mul_f32
define float @f(float %a, float %b) {
  %a1 = fmul float %a, %a
  %a2 = fmul float %a1, %a1
  %a3 = fmul float %a2, %a2
  %b1 = fadd float %b, %a
  %b2 = fadd float %b1, %b
  %b3 = fadd float %b2, %b1
  %r = fsub float %a3, %b3
  ret float %r
}
