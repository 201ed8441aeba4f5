; A lane is read from where it was written.
; output:
;   define <2 x i8> @f(<2 x i8> %v, i8 %x, i8 %y, ptr %p) {
;     store i8 %y, ptr %p, align 1
;     ret <2 x i8> %v
;   }
define <2 x i8> @f(<2 x i8> %v, i8 %x, i8 %y, ptr %p) {
  %a = insertelement <2 x i8> %v, i8 %x, i32 0
  %b = insertelement <2 x i8> %a, i8 %y, i32 0
  %c = extractelement <2 x i8> %b, i32 0
  store i8 %c, ptr %p, align 1
  %d = extractelement <2 x i8> %b, i32 1
  %r = insertelement <2 x i8> %v, i8 %d, i32 1
  ret <2 x i8> %r
}
