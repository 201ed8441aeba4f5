; From RDNA 3.5 on, uniform floats stay in SGPRs. gfx12 has the workgroup's coordinates in `ttmp`s.
; chips: gfx1150 gfx1201
; has: s_cvt_f32_u32.*s_mul_f32.*s_rndne_f32.*s_cvt_i32_f32
; gfx1201 has: ttmp7
; launch: {"kernel": "f", "grid": [2, 2, 2], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "i32", "data": {"count": 8}}, {"kind": "value", "type": "f32", "data": [-1.5]}],
;   "expect": [[0, -2, -3, -4, -6, -8, -9, -10], null]}
define amdgpu_kernel void @f(ptr addrspace(1) %out, float %scale) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %y2 = shl i32 %y, 1
  %z4 = shl i32 %z, 2
  %xy = add i32 %x, %y2
  %index = add i32 %xy, %z4
  %float = uitofp i32 %index to float
  %scaled = fmul float %float, %scale
  %near = call float @llvm.rint.f32(float %scaled)
  %whole = fptosi float %near to i32
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %whole, ptr addrspace(1) %own
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
declare float @llvm.rint.f32(float)
