; A freeze takes the place of a test and a select.
; run: opt --check
; output:
;   define i8 @f(i8 %x, i8 %y) {
;     %1 = freeze i8 %y
;     %r = mul i8 %x, %1
;     ret i8 %r
;   }
define i8 @f(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 0
  %m = mul i8 %x, %y
  %r = select i1 %c, i8 0, i8 %m
  ret i8 %r
}
