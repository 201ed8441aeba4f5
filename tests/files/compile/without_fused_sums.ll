; Without a selection rule, its instruction is not used.
; run: compile
; chips: gfx900
; has: v_add3_u32
; run: compile --disable-rule fused_sums
; chips: gfx900
; lacks: v_add3_u32
; count 2: v_add_u32
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %s = add i32 %a, %b
  %r = add i32 %s, %c
  ret i32 %r
}
