; Without legalization, a division is refused by name.
; run: compile --disable-rule legalize::*
; chips: gfx900
; error: `fdiv\(float, float\) -> float`
define float @f(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}
