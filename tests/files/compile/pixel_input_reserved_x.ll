; A pixel shader gets the inputs that it uses. This one uses a position, after a reserved
; coordinate. The values of the registers that enable and place the inputs are llc's.
; chips: gfx900
; has: v_mov_b32_e32 v0, v3\n
; count 1: \tv_
; has: 0xa1b3: 0x201\n
; has: 0xa1b4: 0x301\n
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @f(i32 inreg %s, <2 x float> %sample, <2 x float> %center,
    <2 x float> %centroid, <3 x float> %pull, <2 x float> %l0, <2 x float> %l1, <2 x float> %l2,
    float %stipple, float %x, float %y, float %z, float %w) "InitialPSInputAddr"="0x100" {
  ret float %y
}
