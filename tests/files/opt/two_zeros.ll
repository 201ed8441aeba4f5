; The two zeros are different literals. Only adding the negative one changes nothing.
; output:
;   define float @negative(float %x) {
;     ret float %x
;   }
;
;   define float @positive(float %x) {
;     %r = fadd float %x, 0.000000e+00
;     ret float %r
;   }
define float @negative(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

define float @positive(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
