; Independent operations issue in pairs, loads form a clause, and a dependent operation says what it awaits.
; gfx1100 has: v_dual_\w+ [^\n]*:: v_dual_
; gfx1100 has: s_delay_alu
; gfx1030 gfx1100 has: s_clause
; gfx700 gfx900 gfx1030 lacks: v_dual_|s_delay_alu
; has: @k: \d+ VGPRs, \d+ SGPRs, 0 bytes of scratch[^\n]*\n; +occupancy: \d+ waves
; launch: {"kernel": "k", "grid": [8, 1, 1], "workgroup": [8, 1, 1],
;   "args": [{"kind": "buffer", "type": "f32", "data": {"count": 64, "first": 1, "step": 3}}]}
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr <8 x float>, ptr addrspace(1) %data, i32 %id
  %x = load <8 x float>, ptr addrspace(1) %place
  %y = fadd <8 x float> %x, splat (float 2.0)
  %z = fmul <8 x float> %y, %x
  store <8 x float> %z, ptr addrspace(1) %place
  ret void
}
