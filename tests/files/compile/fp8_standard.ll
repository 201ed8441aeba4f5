; 8-bit floats round to nearest even, and overflow to NaN or infinity until the mode says to saturate.
; chips: gfx950 gfx1201
; launch: {"kernel": "pack", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "u8", "data": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]},
;   {"kind": "value", "type": "f32", "data": [1.0625, -0.0029296875, 1000, 100000]}],
;   "expect": [[56, 130, 127, 127, 60, 154, 100, 124, 56, 130, 126, 126], null]}
; launch: {"kernel": "unpack", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "f32", "data": [0, 0, 0, 0]},
;   {"kind": "value", "type": "u8", "data": [56, 129, 124, 128]}],
;   "expect": [[1, -0.001953125, "inf", -0.0], null]}

define amdgpu_kernel void @pack(ptr addrspace(1) %out, <4 x float> %v) #0 {
  %x0 = extractelement <4 x float> %v, i32 0
  %x1 = extractelement <4 x float> %v, i32 1
  %x2 = extractelement <4 x float> %v, i32 2
  %x3 = extractelement <4 x float> %v, i32 3
  %low0 = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x0, float %x1, i32 undef, i1 false)
  %all0 = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x2, float %x3, i32 %low0, i1 true)
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %all0, ptr addrspace(1) %p0
  %low1 = call i32 @llvm.amdgcn.cvt.pk.bf8.f32(float %x0, float %x1, i32 undef, i1 false)
  %all1 = call i32 @llvm.amdgcn.cvt.pk.bf8.f32(float %x2, float %x3, i32 %low1, i1 true)
  %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %all1, ptr addrspace(1) %p1
  call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)
  %low2 = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x0, float %x1, i32 undef, i1 false)
  %all2 = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x2, float %x3, i32 %low2, i1 true)
  %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %all2, ptr addrspace(1) %p2
  ret void
}

define amdgpu_kernel void @unpack(ptr addrspace(1) %out, i32 %x) #0 {
  %r0 = call float @llvm.amdgcn.cvt.f32.fp8(i32 %x, i32 0)
  %p0 = getelementptr float, ptr addrspace(1) %out, i32 0
  store float %r0, ptr addrspace(1) %p0, align 4
  %r1 = call float @llvm.amdgcn.cvt.f32.fp8(i32 %x, i32 1)
  %p1 = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %r1, ptr addrspace(1) %p1, align 4
  %r2 = call <2 x float> @llvm.amdgcn.cvt.pk.f32.bf8(i32 %x, i1 true)
  %p2 = getelementptr float, ptr addrspace(1) %out, i32 2
  store <2 x float> %r2, ptr addrspace(1) %p2, align 4
  ret void
}

attributes #0 = { nounwind }
