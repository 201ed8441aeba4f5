; Loads that differ only in their policy stay apart, and each has the bits that its chip has.
; gfx700 lacks: glc|dlc
; gfx900 has: s_buffer_load_dword [^\n]* glc\n
; gfx900 lacks: dlc
; gfx1030 gfx1100 has: s_buffer_load_\w+ [^\n]* glc dlc\n
; has: s_buffer_load_\w+ [^\n]*, s4\n
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs i32 @main(<4 x i32> inreg %r, i32 inreg %offset) {
  %x = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %r, i32 %offset, i32 5)
  %y = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %r, i32 %offset, i32 0)
  %z = xor i32 %x, %y
  ret i32 %z
}
