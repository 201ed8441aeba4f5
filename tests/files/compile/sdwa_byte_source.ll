; A byte of a register is read in place.
; chips: gfx900 gfx1030
; has: v_xor_b32_sdwa [^\n]*src0_sel:BYTE_1
; lacks: v_bfe_u32
define i32 @f(i32 %a, i32 %b) {
  %high = lshr i32 %a, 8
  %byte = and i32 %high, 255
  %r = xor i32 %byte, %b
  ret i32 %r
}
