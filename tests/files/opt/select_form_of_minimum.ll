; The select form of a minimum shares its folds.
; run: opt --check
; output:
;   define i8 @f(i8 %x, i8 %y) {
;     ret i8 %x
;   }
define i8 @f(i8 %x, i8 %y) {
  %w = or i8 %x, %y
  %c = icmp ult i8 %x, %w
  %r = select i1 %c, i8 %x, i8 %w
  ret i8 %r
}
