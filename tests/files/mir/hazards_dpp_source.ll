; A DPP source needs two wait states after the instruction that writes it.
; run: compile --stop-after waits
; chips: gfx900
; lacks: s_nop
; run: compile --stop-after hazards
; chips: gfx900
; has: v_mul_lo_u32[^\n]*\s+s_nop 1\s+v_mov_b32_dpp
define i32 @f(i32 %a) convergent {
  %square = mul i32 %a, %a
  %r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %square, i32 27, i32 15, i32 15, i1 true)
  ret i32 %r
}
