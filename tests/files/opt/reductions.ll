; A reduction is an op, so it is folded when its lanes are constants, and two alike are one.
; @sum has: ret i8 4
; @splat has: ret i8 27
; @signed has: ret i8 -2
; @unsigned has: ret i8 1
; @poison_lane has: ret i8 poison
; @skips_nan has: ret float 1\.0
; @keeps_nan has: ret float 0x7FF8
; @twice count 1: call i8 @llvm\.vector\.reduce\.xor\.v4i8
; @flags has: call nnan float @llvm\.vector\.reduce\.fmax\.v2f32
define i8 @sum() {
  %r = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> <i8 255, i8 2, i8 3>)
  ret i8 %r
}

define i8 @splat() {
  %r = call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> splat (i8 3))
  ret i8 %r
}

define i8 @signed() {
  %r = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -2, i8 3>)
  ret i8 %r
}

define i8 @unsigned() {
  %r = call i8 @llvm.vector.reduce.umin.v3i8(<3 x i8> <i8 1, i8 -2, i8 3>)
  ret i8 %r
}

define i8 @poison_lane() {
  %r = call i8 @llvm.vector.reduce.and.v2i8(<2 x i8> <i8 0, i8 poison>)
  ret i8 %r
}

define float @skips_nan() {
  %r = call float @llvm.vector.reduce.fmin.v3f32(<3 x float> <float 0x7FF8000000000000, float 2.0, float 1.0>)
  ret float %r
}

define float @keeps_nan() {
  %r = call float @llvm.vector.reduce.fminimum.v2f32(<2 x float> <float 0x7FF8000000000000, float 1.0>)
  ret float %r
}

define i8 @twice(<4 x i8> %v) {
  %a = call i8 @llvm.vector.reduce.xor.v4i8(<4 x i8> %v)
  %b = call i8 @llvm.vector.reduce.xor.v4i8(<4 x i8> %v)
  %r = mul i8 %a, %b
  ret i8 %r
}

define float @flags(<2 x float> %v) {
  %r = call nnan float @llvm.vector.reduce.fmax.v2f32(<2 x float> %v)
  ret float %r
}
