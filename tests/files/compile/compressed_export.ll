; A compressed export is refused, with the name of the chip, where the chip lacks it.
; chips: gfx1030 gfx1100
; gfx1030 has: exp [^\n]* compr
; gfx1100 error: compressed export on gfx1100
define amdgpu_ps void @f(<2 x half> %a) {
  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %a, <2 x half> %a, i1 true, i1 true)
  ret void
}
