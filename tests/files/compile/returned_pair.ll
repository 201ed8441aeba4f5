; A returned pair of halves is one packed instruction.
; chips: gfx900
; has: \tv_pk_sub_u16(_e32|_e64)? 
; count 1: \tv_
define <2 x i16> @f(<2 x i16> %a, <2 x i16> %b) {
  %r = sub <2 x i16> %a, %b
  ret <2 x i16> %r
}
