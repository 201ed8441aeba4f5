; CDNA computes two floats at once, with no move: from loads, around a loop, with a shared factor,
; and with the halves crossed or negated.
; chips: gfx90a gfx942
; count 2: v_pk_fma_f32
; count 2: v_pk_add_f32
; lacks: v_(fma|fmac|add|sub)_f32
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "f32", "data": [1, 2, 3, 4, 5, 6, 7, 8]},
;   {"kind": "value", "type": "f32", "data": [0.5]}, {"kind": "value", "type": "u32", "data": [3]}]}
define amdgpu_kernel void @f(ptr addrspace(1) %data, float %scale, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %lane
  %x = load <4 x float>, ptr addrspace(1) %own
  %one = insertelement <4 x float> poison, float %scale, i32 0
  %scales = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  br label %loop

loop:
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %next, %loop ]
  %round = phi i32 [ 0, %entry ], [ %following, %loop ]
  %next = call <4 x float> @llvm.fma.v4f32(<4 x float> %sum, <4 x float> %scales, <4 x float> %x)
  %following = add i32 %round, 1
  %again = icmp ult i32 %following, %count
  br i1 %again, label %loop, label %done

done:
  %crossed = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 3>
  %difference = fsub <4 x float> %next, %crossed
  store <4 x float> %difference, ptr addrspace(1) %own
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x float> @llvm.fma.v4f32(<4 x float>, <4 x float>, <4 x float>)
