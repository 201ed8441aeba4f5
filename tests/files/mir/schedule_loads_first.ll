; The second load is issued before the first one is waited for.
; run: compile --stop-after dead-code
; chips: gfx900
; has: global_load.*v_mul_f32.*global_load
; run: compile --stop-after schedule
; chips: gfx900
; has: global_load.*global_load.*v_mul_f32
define float @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %x = load float, ptr addrspace(1) %a
  %square = fmul float %x, %x
  %y = load float, ptr addrspace(1) %b
  %r = fadd float %square, %y
  ret float %r
}
