; Arguments stay where they arrive, and the result is made where it is returned.
; run: compile --stop-after vcc
; chips: gfx900
; has: %v
; run: compile --stop-after allocate
; chips: gfx900
; output:
;   ; after allocate
;   f:
;     v_mul_lo_u32 v0, v0, v1
;     s_setpc_b64 s[30:31]
define i32 @f(i32 %a, i32 %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}
