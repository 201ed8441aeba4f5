; Without a legalization rule, the slower instruction is used.
; run: compile
; chips: gfx900
; lacks: v_lshlrev_b64
; run: compile --disable-rule wide_shifts_by_halves
; chips: gfx900
; has: v_lshlrev_b64
define i64 @f(i64 %a) {
  %r = shl i64 %a, 3
  ret i64 %r
}
