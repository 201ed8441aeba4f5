; Without combines, the code is left as it is.
; run: opt
; has: ret i32 %a
; run: opt --disable-rule combine::*
; output:
;   define i32 @f(i32 %a, i32 %b) {
;     %s = add i32 %a, %b
;     %r = sub i32 %s, %b
;     ret i32 %r
;   }
define i32 @f(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = sub i32 %s, %b
  ret i32 %r
}
