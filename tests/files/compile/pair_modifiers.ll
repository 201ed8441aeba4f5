; Shuffles and signs of pairs are modifiers.
; chips: gfx900
; has: \tv_pk_mul_f16(_e32|_e64)? 
; count 1: \tv_
define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
  %high = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 1>
  %negated = fneg <2 x half> %b
  %r = fmul <2 x half> %high, %negated
  ret <2 x half> %r
}
