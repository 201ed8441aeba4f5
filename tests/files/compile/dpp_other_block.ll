; The user runs on odd lanes only, where the move's source lanes are off: the two must not fold.
; One wave of 64: out[i] = 2 * i - 1 for odd i; even slots are not written.
; chips: gfx900 gfx1030+wavefrontsize64 gfx1100+wavefrontsize64
; has: v_mov_b32_dpp
; count 1: _dpp 
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 64}}]}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out) convergent {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %id, i32 273, i32 15, i32 15, i1 true)
  %odd = trunc i32 %id to i1
  br i1 %odd, label %inner, label %done
inner:
  %sum = add i32 %left, %id
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
