; Division is the arithmetic that wide integers lack, and the error names it.
; error: this `udiv` on `i256` is not supported
define void @f(ptr %p) {
  %x = load i256, ptr %p
  %y = udiv i256 %x, 10
  store i256 %y, ptr %p
  ret void
}
