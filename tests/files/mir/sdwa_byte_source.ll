; A byte of a register is read in place.
; run: compile --stop-after translate
; chips: gfx900
; has: v_bfe_u32
; lacks: _sdwa
; run: compile --stop-after dead-code
; chips: gfx900
; output:
;   ; after dead-code
;   f:
;     pseudo_copy %v0, v0
;     pseudo_copy %v1, v1
;     v_xor_b32_sdwa %v3, %v0, %v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:DWORD
;     pseudo_copy v0, %v3
;     s_setpc_b64 s[30:31]
define i32 @f(i32 %a, i32 %b) {
  %high = lshr i32 %a, 8
  %byte = and i32 %high, 255
  %r = xor i32 %byte, %b
  ret i32 %r
}
