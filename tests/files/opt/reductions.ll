; Reductions of equal lanes need no vector, and two that are joined are one.
; output:
;   define i32 @least(i32 %x) {
;     ret i32 %x
;   }
;
;   define i32 @sum(i32 %x) {
;     %r = mul i32 %x, 3
;     ret i32 %r
;   }
;
;   define i32 @pairs_cancel(i32 %x) {
;     ret i32 0
;   }
;
;   define i32 @joined(<4 x i32> %x, <4 x i32> %y) {
;     %1 = add <4 x i32> %x, %y
;     %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %1)
;     ret i32 %r
;   }
;
;   define i32 @two_lengths(<4 x i32> %x, <3 x i32> %y) {
;     %a = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
;     %b = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %y)
;     %r = add i32 %a, %b
;     ret i32 %r
;   }
;
;   define i32 @narrow(<4 x i8> %x) {
;     %1 = call i8 @llvm.vector.reduce.or.v4i8(<4 x i8> %x)
;     %r = sext i8 %1 to i32
;     ret i32 %r
;   }
;
;   declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
;
;   declare i32 @llvm.vector.reduce.add.v3i32(<3 x i32>)
;
;   declare i8 @llvm.vector.reduce.or.v4i8(<4 x i8>)

define i32 @least(i32 %x) {
  %s.0 = insertelement <4 x i32> poison, i32 %x, i64 0
  %s = shufflevector <4 x i32> %s.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.smin.v4i32(<4 x i32> %s)
  ret i32 %r
}

define i32 @sum(i32 %x) {
  %s.0 = insertelement <3 x i32> poison, i32 %x, i64 0
  %s = shufflevector <3 x i32> %s.0, <3 x i32> poison, <3 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %s)
  ret i32 %r
}

define i32 @pairs_cancel(i32 %x) {
  %s.0 = insertelement <4 x i32> poison, i32 %x, i64 0
  %s = shufflevector <4 x i32> %s.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %s)
  ret i32 %r
}

define i32 @joined(<4 x i32> %x, <4 x i32> %y) {
  %a = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
  %b = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %y)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @two_lengths(<4 x i32> %x, <3 x i32> %y) {
  %a = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
  %b = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %y)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @narrow(<4 x i8> %x) {
  %w = sext <4 x i8> %x to <4 x i32>
  %r = call i32 @llvm.vector.reduce.or.v4i32(<4 x i32> %w)
  ret i32 %r
}
