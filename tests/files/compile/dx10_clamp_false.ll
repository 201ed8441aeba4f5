; The clamp mode reaches a kernel's descriptor, and bit 21 of a shader's resource register.
; run: compile
; chips: gfx900
; has: \.amdhsa_dx10_clamp 0
; run: compile --mtriple amdgcn-amd-amdpal
; chips: gfx900
; has: 0x2c0a: 0x(\w*[014589cd]\w{5}|\w{1,5})\n
define amdgpu_kernel void @kernel() #0 {
  ret void
}

define amdgpu_ps void @shader() #0 {
  ret void
}
attributes #0 = { "amdgpu-dx10-clamp"="false" }
