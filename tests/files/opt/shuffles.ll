; Shuffles lose operands that they do not read, merge, and move below lane-wise ops.
; output:
;   define <4 x i32> @second(<4 x i32> %x, <4 x i32> %y) {
;     ret <4 x i32> %y
;   }
;
;   define <4 x i32> @only_first(<4 x i32> %x, <4 x i32> %y) {
;     %r = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
;     ret <4 x i32> %r
;   }
;
;   define <2 x i32> @only_second(<4 x i32> %x, <4 x i32> %y) {
;     %r = shufflevector <4 x i32> %y, <4 x i32> poison, <2 x i32> <i32 3, i32 poison>
;     ret <2 x i32> %r
;   }
;
;   define <4 x i32> @twice_the_same(<4 x i32> %x) {
;     %r = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
;     ret <4 x i32> %r
;   }
;
;   define <3 x i32> @in_turn(<4 x i32> %x, <4 x i32> %y) {
;     %r = shufflevector <4 x i32> %x, <4 x i32> %y, <3 x i32> <i32 6, i32 1, i32 poison>
;     ret <3 x i32> %r
;   }
;
;   define <4 x i32> @after_sum(<2 x i32> %x, <2 x i32> %y) {
;     %1 = add nsw <2 x i32> %x, %y
;     %r = shufflevector <2 x i32> %1, <2 x i32> poison, <4 x i32> <i32 1, i32 0, i32 0, i32 1>
;     ret <4 x i32> %r
;   }
;
;   define <2 x i32> @sources_of_two_lengths(<2 x i32> %x, <1 x i32> %y) {
;     %a = shufflevector <2 x i32> %x, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
;     %b = shufflevector <1 x i32> %y, <1 x i32> poison, <2 x i32> <i32 1, i32 0>
;     %r = add <2 x i32> %a, %b
;     ret <2 x i32> %r
;   }
;
;   define <4 x i1> @after_comparison(<4 x i32> %x, <4 x i32> %y) {
;     %1 = icmp ult <4 x i32> %x, %y
;     %r = shufflevector <4 x i1> %1, <4 x i1> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
;     ret <4 x i1> %r
;   }
;
;   define <4 x i32> @splats(i32 %x, i32 %y) {
;     %1 = sub i32 %x, %y
;     %2 = insertelement <4 x i32> poison, i32 %1, i64 0
;     %r = shufflevector <4 x i32> %2, <4 x i32> poison, <4 x i32> zeroinitializer
;     ret <4 x i32> %r
;   }

define <4 x i32> @second(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 4, i32 poison, i32 6, i32 7>
  ret <4 x i32> %r
}

define <4 x i32> @only_first(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %r
}

define <2 x i32> @only_second(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <2 x i32> <i32 7, i32 poison>
  ret <2 x i32> %r
}

define <4 x i32> @twice_the_same(<4 x i32> %x) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %x, <4 x i32> <i32 5, i32 0, i32 7, i32 2>
  ret <4 x i32> %r
}

define <3 x i32> @in_turn(<4 x i32> %x, <4 x i32> %y) {
  %s = shufflevector <4 x i32> %x, <4 x i32> %y, <2 x i32> <i32 1, i32 6>
  %r = shufflevector <2 x i32> %s, <2 x i32> poison, <3 x i32> <i32 1, i32 0, i32 3>
  ret <3 x i32> %r
}

define <4 x i32> @after_sum(<2 x i32> %x, <2 x i32> %y) {
  %a = shufflevector <2 x i32> %x, <2 x i32> poison, <4 x i32> <i32 1, i32 0, i32 0, i32 1>
  %b = shufflevector <2 x i32> %y, <2 x i32> poison, <4 x i32> <i32 1, i32 0, i32 0, i32 1>
  %r = add nsw <4 x i32> %a, %b
  ret <4 x i32> %r
}

define <2 x i32> @sources_of_two_lengths(<2 x i32> %x, <1 x i32> %y) {
  %a = shufflevector <2 x i32> %x, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <1 x i32> %y, <1 x i32> poison, <2 x i32> <i32 1, i32 0>
  %r = add <2 x i32> %a, %b
  ret <2 x i32> %r
}

define <4 x i1> @after_comparison(<4 x i32> %x, <4 x i32> %y) {
  %a = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %b = shufflevector <4 x i32> %y, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = icmp ult <4 x i32> %a, %b
  ret <4 x i1> %r
}

define <4 x i32> @splats(i32 %x, i32 %y) {
  %a.0 = insertelement <4 x i32> poison, i32 %x, i64 0
  %a = shufflevector <4 x i32> %a.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %b.0 = insertelement <4 x i32> poison, i32 %y, i64 0
  %b = shufflevector <4 x i32> %b.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = sub <4 x i32> %a, %b
  ret <4 x i32> %r
}
