; Every reduction, also where `strictfp` keeps it a call.
; launch: {"kernel": "reduce", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": [7, -3, 5, 13, 0, 0, 0, 0, 0]},
;            {"kind": "buffer", "type": "f32", "data": [2, -1, 8, 0, 0, 0]}],
;   "expect": [[22, -1365, 5, -1, -14, 5, -3, -3, 13], [-1, 8, -1, 8, 9.5, 8]]}
define amdgpu_kernel void @reduce(ptr addrspace(1) %ints, ptr addrspace(1) %floats) {
  %i = load <4 x i32>, ptr addrspace(1) %ints
  %f = load <3 x float>, ptr addrspace(1) %floats
  %add = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %i)
  %add.to = getelementptr i32, ptr addrspace(1) %ints, i32 0
  store i32 %add, ptr addrspace(1) %add.to
  %mul = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %i)
  %mul.to = getelementptr i32, ptr addrspace(1) %ints, i32 1
  store i32 %mul, ptr addrspace(1) %mul.to
  %and = call i32 @llvm.vector.reduce.and.v4i32(<4 x i32> %i)
  %and.to = getelementptr i32, ptr addrspace(1) %ints, i32 2
  store i32 %and, ptr addrspace(1) %and.to
  %or = call i32 @llvm.vector.reduce.or.v4i32(<4 x i32> %i)
  %or.to = getelementptr i32, ptr addrspace(1) %ints, i32 3
  store i32 %or, ptr addrspace(1) %or.to
  %xor = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %i)
  %xor.to = getelementptr i32, ptr addrspace(1) %ints, i32 4
  store i32 %xor, ptr addrspace(1) %xor.to
  %umin = call i32 @llvm.vector.reduce.umin.v4i32(<4 x i32> %i)
  %umin.to = getelementptr i32, ptr addrspace(1) %ints, i32 5
  store i32 %umin, ptr addrspace(1) %umin.to
  %umax = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %i)
  %umax.to = getelementptr i32, ptr addrspace(1) %ints, i32 6
  store i32 %umax, ptr addrspace(1) %umax.to
  %smin = call i32 @llvm.vector.reduce.smin.v4i32(<4 x i32> %i)
  %smin.to = getelementptr i32, ptr addrspace(1) %ints, i32 7
  store i32 %smin, ptr addrspace(1) %smin.to
  %smax = call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %i)
  %smax.to = getelementptr i32, ptr addrspace(1) %ints, i32 8
  store i32 %smax, ptr addrspace(1) %smax.to
  %fmin = call float @llvm.vector.reduce.fmin.v3f32(<3 x float> %f)
  %fmin.to = getelementptr float, ptr addrspace(1) %floats, i32 0
  store float %fmin, ptr addrspace(1) %fmin.to
  %fmax = call float @llvm.vector.reduce.fmax.v3f32(<3 x float> %f)
  %fmax.to = getelementptr float, ptr addrspace(1) %floats, i32 1
  store float %fmax, ptr addrspace(1) %fmax.to
  %fminimum = call float @llvm.vector.reduce.fminimum.v3f32(<3 x float> %f)
  %fminimum.to = getelementptr float, ptr addrspace(1) %floats, i32 2
  store float %fminimum, ptr addrspace(1) %fminimum.to
  %fmaximum = call float @llvm.vector.reduce.fmaximum.v3f32(<3 x float> %f)
  %fmaximum.to = getelementptr float, ptr addrspace(1) %floats, i32 3
  store float %fmaximum, ptr addrspace(1) %fmaximum.to
  %fadd = call float @llvm.vector.reduce.fadd.v3f32(float 0.5, <3 x float> %f)
  %fadd.to = getelementptr float, ptr addrspace(1) %floats, i32 4
  store float %fadd, ptr addrspace(1) %fadd.to
  %strict = call float @llvm.vector.reduce.fmax.v3f32(<3 x float> %f) strictfp
  %strict.to = getelementptr float, ptr addrspace(1) %floats, i32 5
  store float %strict, ptr addrspace(1) %strict.to
  ret void
}
