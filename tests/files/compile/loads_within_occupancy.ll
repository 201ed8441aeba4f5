; Loads go out together as far as that costs no wave. On gfx900 ten waves fit with up to 24 VGPRs, so the
; 32 loads take more than one trip. On gfx1100 all waves fit with up to 96, and they take one.
; chips: gfx900 gfx1100
; gfx900 has: vgpr_count: +2[0-4]\b
; gfx900 has: vmcnt.*global_load
; gfx1100 lacks: vmcnt.*global_load
; launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "f32", "data": {"count": 256, "step": 1}},
;   {"kind": "buffer", "type": "f32", "data": {"count": 4}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr float, ptr addrspace(1) %in, i32 %id
  %s0 = uitofp i32 %id to float
  %p0 = getelementptr float, ptr addrspace(1) %row, i32 0
  %x0 = load float, ptr addrspace(1) %p0
  %s1 = fadd float %s0, %x0
  %p1 = getelementptr float, ptr addrspace(1) %row, i32 5
  %x1 = load float, ptr addrspace(1) %p1
  %s2 = fadd float %s1, %x1
  %p2 = getelementptr float, ptr addrspace(1) %row, i32 10
  %x2 = load float, ptr addrspace(1) %p2
  %s3 = fadd float %s2, %x2
  %p3 = getelementptr float, ptr addrspace(1) %row, i32 15
  %x3 = load float, ptr addrspace(1) %p3
  %s4 = fadd float %s3, %x3
  %p4 = getelementptr float, ptr addrspace(1) %row, i32 20
  %x4 = load float, ptr addrspace(1) %p4
  %s5 = fadd float %s4, %x4
  %p5 = getelementptr float, ptr addrspace(1) %row, i32 25
  %x5 = load float, ptr addrspace(1) %p5
  %s6 = fadd float %s5, %x5
  %p6 = getelementptr float, ptr addrspace(1) %row, i32 30
  %x6 = load float, ptr addrspace(1) %p6
  %s7 = fadd float %s6, %x6
  %p7 = getelementptr float, ptr addrspace(1) %row, i32 35
  %x7 = load float, ptr addrspace(1) %p7
  %s8 = fadd float %s7, %x7
  %p8 = getelementptr float, ptr addrspace(1) %row, i32 40
  %x8 = load float, ptr addrspace(1) %p8
  %s9 = fadd float %s8, %x8
  %p9 = getelementptr float, ptr addrspace(1) %row, i32 45
  %x9 = load float, ptr addrspace(1) %p9
  %s10 = fadd float %s9, %x9
  %p10 = getelementptr float, ptr addrspace(1) %row, i32 50
  %x10 = load float, ptr addrspace(1) %p10
  %s11 = fadd float %s10, %x10
  %p11 = getelementptr float, ptr addrspace(1) %row, i32 55
  %x11 = load float, ptr addrspace(1) %p11
  %s12 = fadd float %s11, %x11
  %p12 = getelementptr float, ptr addrspace(1) %row, i32 60
  %x12 = load float, ptr addrspace(1) %p12
  %s13 = fadd float %s12, %x12
  %p13 = getelementptr float, ptr addrspace(1) %row, i32 65
  %x13 = load float, ptr addrspace(1) %p13
  %s14 = fadd float %s13, %x13
  %p14 = getelementptr float, ptr addrspace(1) %row, i32 70
  %x14 = load float, ptr addrspace(1) %p14
  %s15 = fadd float %s14, %x14
  %p15 = getelementptr float, ptr addrspace(1) %row, i32 75
  %x15 = load float, ptr addrspace(1) %p15
  %s16 = fadd float %s15, %x15
  %p16 = getelementptr float, ptr addrspace(1) %row, i32 80
  %x16 = load float, ptr addrspace(1) %p16
  %s17 = fadd float %s16, %x16
  %p17 = getelementptr float, ptr addrspace(1) %row, i32 85
  %x17 = load float, ptr addrspace(1) %p17
  %s18 = fadd float %s17, %x17
  %p18 = getelementptr float, ptr addrspace(1) %row, i32 90
  %x18 = load float, ptr addrspace(1) %p18
  %s19 = fadd float %s18, %x18
  %p19 = getelementptr float, ptr addrspace(1) %row, i32 95
  %x19 = load float, ptr addrspace(1) %p19
  %s20 = fadd float %s19, %x19
  %p20 = getelementptr float, ptr addrspace(1) %row, i32 100
  %x20 = load float, ptr addrspace(1) %p20
  %s21 = fadd float %s20, %x20
  %p21 = getelementptr float, ptr addrspace(1) %row, i32 105
  %x21 = load float, ptr addrspace(1) %p21
  %s22 = fadd float %s21, %x21
  %p22 = getelementptr float, ptr addrspace(1) %row, i32 110
  %x22 = load float, ptr addrspace(1) %p22
  %s23 = fadd float %s22, %x22
  %p23 = getelementptr float, ptr addrspace(1) %row, i32 115
  %x23 = load float, ptr addrspace(1) %p23
  %s24 = fadd float %s23, %x23
  %p24 = getelementptr float, ptr addrspace(1) %row, i32 120
  %x24 = load float, ptr addrspace(1) %p24
  %s25 = fadd float %s24, %x24
  %p25 = getelementptr float, ptr addrspace(1) %row, i32 125
  %x25 = load float, ptr addrspace(1) %p25
  %s26 = fadd float %s25, %x25
  %p26 = getelementptr float, ptr addrspace(1) %row, i32 130
  %x26 = load float, ptr addrspace(1) %p26
  %s27 = fadd float %s26, %x26
  %p27 = getelementptr float, ptr addrspace(1) %row, i32 135
  %x27 = load float, ptr addrspace(1) %p27
  %s28 = fadd float %s27, %x27
  %p28 = getelementptr float, ptr addrspace(1) %row, i32 140
  %x28 = load float, ptr addrspace(1) %p28
  %s29 = fadd float %s28, %x28
  %p29 = getelementptr float, ptr addrspace(1) %row, i32 145
  %x29 = load float, ptr addrspace(1) %p29
  %s30 = fadd float %s29, %x29
  %p30 = getelementptr float, ptr addrspace(1) %row, i32 150
  %x30 = load float, ptr addrspace(1) %p30
  %s31 = fadd float %s30, %x30
  %p31 = getelementptr float, ptr addrspace(1) %row, i32 155
  %x31 = load float, ptr addrspace(1) %p31
  %s32 = fadd float %s31, %x31
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %s32, ptr addrspace(1) %to
  ret void
}
