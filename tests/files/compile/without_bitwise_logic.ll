; Without its only selection rule, an op is refused by name and position.
; run: compile --disable-rule bitwise_logic
; chips: gfx900
; error: no enabled rule selects or legalizes `xor\(i32, i32\) -> i32`.*:6:3
define i32 @f(i32 %a, i32 %b) {
  %r = xor i32 %a, %b
  ret i32 %r
}
