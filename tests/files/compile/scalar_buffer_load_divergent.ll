; Each lane has its own offset, so the vector unit loads, with the same cache policy.
; has: (buffer_load_(dwordx4|b128) [^\n]*offen glc.*){2}
; gfx1030 gfx1100 has: offen glc dlc
; lacks: s_buffer_load|readfirstlane
target triple = "amdgcn-amd-amdpal"
define amdgpu_ps <8 x float> @main(<4 x i32> inreg %r, i32 %offset) {
  %x = call <8 x float> @llvm.amdgcn.s.buffer.load.v8f32(<4 x i32> %r, i32 %offset, i32 5)
  ret <8 x float> %x
}
