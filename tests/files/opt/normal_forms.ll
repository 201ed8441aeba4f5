; Normal forms see through whole expressions. Each function becomes one instruction.
; run: opt --check
; output:
;   define i8 @logic(i8 %x, i8 %y) {
;     %r = xor i8 %x, %y
;     ret i8 %r
;   }
;
;   define i8 @linear(i8 %x, i8 %y) {
;     %r = add i8 %x, %y
;     ret i8 %r
;   }
;
;   define i8 @demanded(i8 %x, i8 %y) {
;     %r = and i8 %x, 15
;     ret i8 %r
;   }
define i8 @logic(i8 %x, i8 %y) {
  %a = or i8 %x, %y
  %b = and i8 %x, %y
  %r = xor i8 %a, %b
  ret i8 %r
}

define i8 @linear(i8 %x, i8 %y) {
  %a = mul i8 %x, 3
  %b = sub i8 %y, %a
  %c = shl i8 %x, 2
  %r = add i8 %b, %c
  ret i8 %r
}

define i8 @demanded(i8 %x, i8 %y) {
  %a = shl i8 %y, 4
  %b = add i8 %x, %a
  %r = and i8 %b, 15
  ret i8 %r
}
