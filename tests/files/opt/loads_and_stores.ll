; A load takes what was stored or loaded before it, and a store that nothing can see goes.
; run: opt --check
; output:
;   @g = global i32 0
;   @h = global i32 0
;
;   define i32 @stored(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4
;     ret i32 %x
;   }
;
;   define i32 @past_a_neighbour(ptr %p, i32 %x, i32 %y) {
;     %q = getelementptr i8, ptr %p, i64 4
;     store i32 %x, ptr %p, align 4
;     store i32 %y, ptr %q, align 4
;     ret i32 %x
;   }
;
;   define i32 @past_a_slot(ptr %p, i32 %x, i32 %y) {
;     %q = alloca i32, align 4
;     store i32 %x, ptr %p, align 4
;     store i32 %y, ptr %q, align 4
;     ret i32 %x
;   }
;
;   define i32 @past_a_variable(i32 %x, i32 %y) {
;     store i32 %x, ptr @g, align 4
;     store i32 %y, ptr @h, align 4
;     ret i32 %x
;   }
;
;   define i32 @past_noalias(ptr noalias %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     store i32 %y, ptr %q, align 4
;     ret i32 %x
;   }
;
;   define i32 @loaded(ptr %p, i32 %x) {
;     %q = getelementptr i8, ptr %p, i64 4
;     %a = load i32, ptr %p, align 4
;     store i32 %x, ptr %q, align 4
;     %r = mul i32 %a, %a
;     ret i32 %r
;   }
;
;   define float @as_float(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4
;     %r = bitcast i32 %x to float
;     ret float %r
;   }
;
;   define i32 @as_integer(ptr %p, float %x) {
;     store float %x, ptr %p, align 4
;     %r = bitcast float %x to i32
;     ret i32 %r
;   }
;
;   define i16 @low_half(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4
;     %r = trunc i32 %x to i16
;     ret i16 %r
;   }
;
;   define void @covered(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4, !nontemporal !0
;     ret void
;   }
;
;   define void @covered_later(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %y, ptr %q, align 4
;     store i32 %x, ptr %p, align 4
;     ret void
;   }
;
;   define void @covered_by_more(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4
;     ret void
;   }
;
;   define void @put_back(ptr %p) {
;     ret void
;   }
;
;   define i32 @stored_again(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     %r = load i32, ptr %q, align 4
;     ret i32 %r
;   }
;
;   define void @put_back_later(ptr %p, i32 %x) {
;     %q = getelementptr i8, ptr %p, i64 4
;     store i32 %x, ptr %q, align 4
;     ret void
;   }
;
;   define void @nothing(ptr %p) {
;     ret void
;   }
;
;   define void @store_cast(ptr %p, i32 %x) {
;     store i32 %x, ptr %p, align 4
;     ret void
;   }
;
;   define float @load_cast(ptr %p, ptr %q) {
;     %1 = load float, ptr %p, align 4
;     store i32 0, ptr %q, align 4
;     ret float %1
;   }
;
;   !0 = !{i32 1}
@g = global i32 0
@h = global i32 0
!0 = !{i32 1}

define i32 @stored(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i32 @past_a_neighbour(ptr %p, i32 %x, i32 %y) {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i32 @past_a_slot(ptr %p, i32 %x, i32 %y) {
  %q = alloca i32, align 4
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i32 @past_a_variable(i32 %x, i32 %y) {
  store i32 %x, ptr @g, align 4
  store i32 %y, ptr @h, align 4
  %r = load i32, ptr @g, align 4
  ret i32 %r
}

define i32 @past_noalias(ptr noalias %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i32 @loaded(ptr %p, i32 %x) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p, align 4
  store i32 %x, ptr %q, align 4
  %b = load i32, ptr %p, align 4
  %r = mul i32 %a, %b
  ret i32 %r
}

define float @as_float(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %r = load float, ptr %p, align 4
  ret float %r
}

define i32 @as_integer(ptr %p, float %x) {
  store float %x, ptr %p, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

define i16 @low_half(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %r = load i16, ptr %p, align 4
  ret i16 %r
}

define void @covered(ptr %p, i32 %x) {
  store i32 1, ptr %p, align 4
  store i32 %x, ptr %p, align 4, !nontemporal !0
  ret void
}

define void @covered_later(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 1, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  store i32 %x, ptr %p, align 4
  ret void
}

define void @covered_by_more(ptr %p, i32 %x) {
  store i8 1, ptr %p, align 4
  store i32 %x, ptr %p, align 4
  ret void
}

define void @put_back(ptr %p) {
  %a = load i32, ptr %p, align 4
  store i32 %a, ptr %p, align 4
  ret void
}

define i32 @stored_again(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  %r = load i32, ptr %q, align 4
  store i32 %x, ptr %p, align 4
  ret i32 %r
}

define void @put_back_later(ptr %p, i32 %x) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p, align 4
  store i32 %x, ptr %q, align 4
  store i32 %a, ptr %p, align 4
  ret void
}

define void @nothing(ptr %p) {
  store i32 poison, ptr %p, align 4
  ret void
}

define void @store_cast(ptr %p, i32 %x) {
  %f = bitcast i32 %x to float
  store float %f, ptr %p, align 4
  ret void
}

define float @load_cast(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 4
  store i32 0, ptr %q, align 4
  %r = bitcast i32 %a to float
  ret float %r
}
