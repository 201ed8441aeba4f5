; Loads return in order, so the use of the first lets the second stay outstanding.
; run: compile --stop-after encode
; chips: gfx900
; lacks: s_waitcnt
; run: compile --stop-after waits
; chips: gfx900
; has: vmcnt\(1\)\s+v_mul_f32\S* [^\n]*\s+s_waitcnt vmcnt\(0\)\s+v_add_f32
define float @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %x = load float, ptr addrspace(1) %a
  %y = load float, ptr addrspace(1) %b
  %square = fmul float %x, %x
  %r = fadd float %square, %y
  ret float %r
}
