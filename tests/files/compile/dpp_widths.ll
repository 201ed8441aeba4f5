; A DPP move of a pair is two moves, and a narrower value takes one.
; chips: gfx900 gfx1030+wavefrontsize64 gfx1100+wavefrontsize64
; count 8: v_mov_b32_dpp
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": {"count": 64, "first": 4294967301, "step": 81604378699}}]}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out) convergent {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %id
  %x = load i64, ptr addrspace(1) %slot
  %a = call i64 @llvm.amdgcn.update.dpp.i64(i64 7, i64 %x, i32 273, i32 15, i32 15, i1 false)
  %real = bitcast i64 %a to double
  %moved = call double @llvm.amdgcn.update.dpp.f64(double 1.0, double %real, i32 274, i32 7, i32 15, i1 false)
  %b = bitcast double %moved to i64
  %odd = trunc i64 %b to i48
  %c = call i48 @llvm.amdgcn.update.dpp.i48(i48 3, i48 %odd, i32 257, i32 15, i32 15, i1 true)
  %short = trunc i48 %c to i16
  %d = call i16 @llvm.amdgcn.update.dpp.i16(i16 5, i16 %short, i32 27, i32 15, i32 3, i1 false)
  %bit = trunc i16 %d to i1
  %e = call i1 @llvm.amdgcn.update.dpp.i1(i1 true, i1 %bit, i32 273, i32 15, i32 15, i1 false)
  %wide_c = zext i48 %c to i64
  %wide_d = zext i16 %d to i64
  %wide_e = sext i1 %e to i64
  %first = mul i64 %wide_c, %wide_d
  %second = xor i64 %first, %wide_e
  %all = add i64 %second, %b
  store i64 %all, ptr addrspace(1) %slot
  ret void
}
