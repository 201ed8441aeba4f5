; LLVM has no npo flag, so it is printed only when asked for.
; run: opt --disable-rule *
; has: select i1 %c
; run: opt --disable-rule * --print-npo
; has: select npo i1 %c
define i8 @f(i1 %c, i8 %x) {
  %r = select npo i1 %c, i8 %x, i8 0
  ret i8 %r
}
