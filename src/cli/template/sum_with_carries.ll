; The four instructions become one sum.
; run: opt
; @f output:
;     %sum = add i32 %a, %b
;     ret i32 %sum

; Without this crate's rule they do not.
; run: opt --disable-rule sum_with_carries
; has: shl

define i32 @f(i32 %a, i32 %b) {
  %one = xor i32 %a, %b
  %both = and i32 %a, %b
  %carries = shl i32 %both, 1
  %sum = add i32 %carries, %one
  ret i32 %sum
}
