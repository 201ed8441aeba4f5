; Rules see a with.overflow call as a sum and a test. A test that remains is written as the call again.
; run: opt --check
; output:
;   declare void @use(i8)
;
;   declare void @flag(i1)
;
;   define i8 @untouched(i8 %x, i8 %y, i1 %c) {
;   entry:
;     %pair = tail call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %y, i8 %x)
;     %wraps = extractvalue { i8, i1 } %pair, 1
;     br i1 %wraps, label %bad, label %good
;
;   good:
;     %sum = extractvalue { i8, i1 } %pair, 0
;     ret i8 %sum
;
;   bad:
;     ret i8 0
;   }
;
;   define { i8, i1 } @pair_is_kept_whole(i8 %x, i8 %y) {
;     %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y)
;     %wraps = extractvalue { i8, i1 } %pair, 1
;     call void @flag(i1 %wraps)
;     ret { i8, i1 } %pair
;   }
;
;   define i8 @sum_alone(i8 %x, i8 %y) {
;     %sum = add i8 %x, %y
;     ret i8 %sum
;   }
;
;   define <2 x i8> @saturates(<2 x i8> %x, <2 x i8> %y) {
;     %r = call <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8> %x, <2 x i8> %y)
;     ret <2 x i8> %r
;   }
;
;   declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
;
;   declare { i8, i1 } @llvm.umul.with.overflow.i8(i8, i8)
;
;   declare <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8>, <2 x i8>)
declare void @use(i8)
declare void @flag(i1)

define i8 @untouched(i8 %x, i8 %y, i1 %c) {
entry:
  %pair = tail call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %y, i8 %x)
  %wraps = extractvalue { i8, i1 } %pair, 1
  %idle = or i1 %wraps, false
  br i1 %idle, label %bad, label %good
good:
  %sum = extractvalue { i8, i1 } %pair, 0
  ret i8 %sum
bad:
  ret i8 0
}

define { i8, i1 } @pair_is_kept_whole(i8 %x, i8 %y) {
  %idle = add i8 %x, 0
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %idle, i8 %y)
  %wraps = extractvalue { i8, i1 } %pair, 1
  call void @flag(i1 %wraps)
  ret { i8, i1 } %pair
}

define i8 @sum_alone(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %sum = extractvalue { i8, i1 } %pair, 0
  ret i8 %sum
}

define <2 x i8> @saturates(<2 x i8> %x, <2 x i8> %y) {
  %pair = call { <2 x i8>, <2 x i1> } @llvm.uadd.with.overflow.v2i8(<2 x i8> %x, <2 x i8> %y)
  %sum = extractvalue { <2 x i8>, <2 x i1> } %pair, 0
  %wraps = extractvalue { <2 x i8>, <2 x i1> } %pair, 1
  %r = select <2 x i1> %wraps, <2 x i8> splat (i8 -1), <2 x i8> %sum
  ret <2 x i8> %r
}
