; These cases of the normal forms are seldom reached by random programs.
; run: opt --check
; output:
;   define i4 @negative_term(i4 %x, i4 %y, i2 %z) {
;     %r = sub i4 %x, %y
;     ret i4 %r
;   }
;
;   define i4 @constant_first(i4 %x, i4 %y, i2 %z) {
;     %r = sub i4 3, %y
;     ret i4 %r
;   }
;
;   define i4 @masked_difference(i4 %x, i4 %y, i2 %z) {
;     %1 = sub i4 0, %x
;     %r = and i4 %1, 3
;     ret i4 %r
;   }
;
;   define i4 @masked_shift(i4 %x, i4 %y, i2 %z) {
;     %1 = lshr i4 %x, 1
;     %r = and i4 %1, 5
;     ret i4 %r
;   }
;
;   define i4 @masked_extension(i4 %x, i4 %y, i2 %z) {
;     %r = zext i2 %z to i4
;     ret i4 %r
;   }
;
;   define i4 @opposite_conditions(i4 %x, i4 %y, i2 %z) {
;     %e = icmp ne i2 %z, 1
;     %r = zext i1 %e to i4
;     ret i4 %r
;   }
define i4 @negative_term(i4 %x, i4 %y, i2 %z) {
  %a = add i4 %x, %y
  %b = shl i4 %y, 1
  %r = sub i4 %a, %b
  ret i4 %r
}

define i4 @constant_first(i4 %x, i4 %y, i2 %z) {
  %a = add i4 %x, %y
  %b = add i4 %x, 3
  %r = sub i4 %b, %a
  ret i4 %r
}

define i4 @masked_difference(i4 %x, i4 %y, i2 %z) {
  %a = shl i4 %y, 2
  %b = sub i4 %a, %x
  %r = and i4 %b, 3
  ret i4 %r
}

define i4 @masked_shift(i4 %x, i4 %y, i2 %z) {
  %a = ashr i4 %x, 1
  %r = and i4 %a, 5
  ret i4 %r
}

define i4 @masked_extension(i4 %x, i4 %y, i2 %z) {
  %a = sext i2 %z to i4
  %r = and i4 %a, 3
  ret i4 %r
}

define i4 @opposite_conditions(i4 %x, i4 %y, i2 %z) {
  %a = icmp ult i4 %x, %y
  %b = icmp uge i4 %x, %y
  %c = icmp eq i2 %z, 1
  %d = xor i1 %a, %c
  %e = xor i1 %d, %b
  %r = zext i1 %e to i4
  ret i4 %r
}
