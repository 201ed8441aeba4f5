; Lanes that are put in and taken out at an index that is not known, and vectors read as other types.
; output:
;   define i32 @inserted(<4 x i32> %v, i32 %x, i8 %i) {
;     ret i32 %x
;   }
;
;   define i32 @inserted_elsewhere(<4 x i32> %v, i32 %x, i8 %i, i8 %j) {
;     %w = insertelement <4 x i32> %v, i32 %x, i8 %i
;     %r = extractelement <4 x i32> %w, i8 %j
;     ret i32 %r
;   }
;
;   define i32 @of_splat(i32 %x, i64 %i) {
;     ret i32 %x
;   }
;
;   define i32 @of_constant(i64 %i) {
;     ret i32 7
;   }
;
;   define i32 @of_poison(i64 %i) {
;     ret i32 poison
;   }
;
;   define <4 x i32> @put_back(<4 x i32> %v, i32 %i) {
;     ret <4 x i32> %v
;   }
;
;   define <4 x i32> @put_poison(<4 x i32> %v, i32 %i) {
;     ret <4 x i32> %v
;   }
;
;   define <4 x i32> @put_twice(<4 x i32> %v, i32 %x, i32 %y, i32 %i) {
;     %r = insertelement <4 x i32> %v, i32 %y, i32 %i
;     ret <4 x i32> %r
;   }
;
;   define i32 @one_sum(<4 x i32> %u, <4 x i32> %v, i32 %x, i32 %i) {
;     %1 = extractelement <4 x i32> %v, i32 %i
;     %r = add i32 %x, %1
;     ret i32 %r
;   }
;
;   define i32 @one_product(<4 x i32> %v, i32 %x, i32 %i) {
;     %1 = extractelement <4 x i32> %v, i32 %i
;     %r = mul i32 %x, %1
;     ret i32 %r
;   }
;
;   define <4 x i32> @there_and_back(<4 x i32> %v) {
;     ret <4 x i32> %v
;   }
;
;   define <4 x float> @same_lanes_again(<4 x i32> %v) {
;     %r = bitcast <4 x i32> %v to <4 x float>
;     ret <4 x float> %r
;   }
;
;   define i16 @low_lane(i64 %x) {
;     %r = trunc i64 %x to i16
;     ret i16 %r
;   }
;
;   define <4 x i32> @logic(<2 x i64> %x, <2 x i64> %y) {
;     %1 = xor <2 x i64> %x, %y
;     %r = bitcast <2 x i64> %1 to <4 x i32>
;     ret <4 x i32> %r
;   }

define i32 @inserted(<4 x i32> %v, i32 %x, i8 %i) {
  %w = insertelement <4 x i32> %v, i32 %x, i8 %i
  %r = extractelement <4 x i32> %w, i8 %i
  ret i32 %r
}

define i32 @inserted_elsewhere(<4 x i32> %v, i32 %x, i8 %i, i8 %j) {
  %w = insertelement <4 x i32> %v, i32 %x, i8 %i
  %r = extractelement <4 x i32> %w, i8 %j
  ret i32 %r
}

define i32 @of_splat(i32 %x, i64 %i) {
  %s.0 = insertelement <4 x i32> poison, i32 %x, i64 0
  %s = shufflevector <4 x i32> %s.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = extractelement <4 x i32> %s, i64 %i
  ret i32 %r
}

define i32 @of_constant(i64 %i) {
  %r = extractelement <4 x i32> splat (i32 7), i64 %i
  ret i32 %r
}

define i32 @of_poison(i64 %i) {
  %r = extractelement <4 x i32> poison, i64 %i
  ret i32 %r
}

define <4 x i32> @put_back(<4 x i32> %v, i32 %i) {
  %x = extractelement <4 x i32> %v, i32 %i
  %r = insertelement <4 x i32> %v, i32 %x, i32 %i
  ret <4 x i32> %r
}

define <4 x i32> @put_poison(<4 x i32> %v, i32 %i) {
  %r = insertelement <4 x i32> %v, i32 poison, i32 %i
  ret <4 x i32> %r
}

define <4 x i32> @put_twice(<4 x i32> %v, i32 %x, i32 %y, i32 %i) {
  %w = insertelement <4 x i32> %v, i32 %x, i32 %i
  %r = insertelement <4 x i32> %w, i32 %y, i32 %i
  ret <4 x i32> %r
}

define i32 @one_sum(<4 x i32> %u, <4 x i32> %v, i32 %x, i32 %i) {
  %w = insertelement <4 x i32> %u, i32 %x, i32 %i
  %s = add <4 x i32> %v, %w
  %r = extractelement <4 x i32> %s, i32 %i
  ret i32 %r
}

define i32 @one_product(<4 x i32> %v, i32 %x, i32 %i) {
  %w.0 = insertelement <4 x i32> poison, i32 %x, i64 0
  %w = shufflevector <4 x i32> %w.0, <4 x i32> poison, <4 x i32> zeroinitializer
  %s = mul <4 x i32> %w, %v
  %r = extractelement <4 x i32> %s, i32 %i
  ret i32 %r
}

define <4 x i32> @there_and_back(<4 x i32> %v) {
  %w = bitcast <4 x i32> %v to <2 x double>
  %r = bitcast <2 x double> %w to <4 x i32>
  ret <4 x i32> %r
}

define <4 x float> @same_lanes_again(<4 x i32> %v) {
  %w = bitcast <4 x i32> %v to i128
  %r = bitcast i128 %w to <4 x float>
  ret <4 x float> %r
}

define i16 @low_lane(i64 %x) {
  %v = bitcast i64 %x to <4 x i16>
  %r = extractelement <4 x i16> %v, i32 0
  ret i16 %r
}

define <4 x i32> @logic(<2 x i64> %x, <2 x i64> %y) {
  %a = bitcast <2 x i64> %x to <4 x i32>
  %b = bitcast <2 x i64> %y to <4 x i32>
  %r = xor <4 x i32> %a, %b
  ret <4 x i32> %r
}
