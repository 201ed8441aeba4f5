; A negated test, a second bound and a product with their conjunction are one comparison and one choice.
; count 1: v_cmp
; lacks: v_mul|s_xor|s_and
define i32 @f(i32 %x) {
  %negative = icmp slt i32 %x, 0
  %low = icmp ne i1 %negative, true
  %high = icmp slt i32 %x, 50
  %both = and i1 %low, %high
  %bit = zext i1 %both to i32
  %r = mul i32 %bit, 7
  ret i32 %r
}
