; An address is a base, one index and a stride. One that no rule changes keeps its source type.
; This module states no layout, so the offset of a field that some layouts pad is not known.
; run: opt --check
; output:
;   define ptr @no_step(ptr %p, i64 %i) {
;     ret ptr %p
;   }
;
;   define ptr @keeps_its_type(ptr %p, i64 %i) {
;     %a = getelementptr inbounds [4 x float], ptr %p, i64 0, i64 %i
;     ret ptr %a
;   }
;
;   define ptr @field_then_element(ptr %p) {
;     %r = getelementptr inbounds i8, ptr %p, i64 22
;     ret ptr %r
;   }
;
;   define ptr @other_strides(ptr %p) {
;     %r = getelementptr i8, ptr %p, i64 14
;     ret ptr %r
;   }
;
;   define ptr @unsure_field(ptr %p) {
;     %a = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
;     %r = getelementptr i8, ptr %a, i64 1
;     ret ptr %r
;   }
;
;   define ptr @there_and_back(ptr %p, i64 %i) {
;     ret ptr %p
;   }
;
;   define ptr @the_rest(ptr %p, i64 %i, i64 %j) {
;     %r = getelementptr i32, ptr %p, i64 %j
;     ret ptr %r
;   }
;
;   define ptr @new_stride(ptr %p, i64 %i) {
;     %r = getelementptr inbounds [8 x i8], ptr %p, i64 %i
;     ret ptr %r
;   }
;
;   define ptr @bytes_again(ptr %p, i64 %i) {
;     %r = getelementptr inbounds i8, ptr %p, i64 %i
;     ret ptr %r
;   }
;
;   define i1 @is_base(ptr %p, i64 %i, i64 %j) {
;     %r = icmp eq i64 %i, 0
;     ret i1 %r
;   }
;
;   define i1 @differ(ptr %p, i64 %i, i64 %j) {
;     %r = icmp ne i64 %i, %j
;     ret i1 %r
;   }
;
;   define i1 @is_below(ptr %p, i64 %i, i64 %j) {
;     %r = icmp slt i64 %i, %j
;     ret i1 %r
;   }
;
;   define i64 @from_base(ptr %p, i64 %i) {
;     %r = shl i64 %i, 2
;     ret i64 %r
;   }
;
;   define i64 @between(ptr %p, i64 %i, i64 %j) {
;     %r = sub i64 %i, %j
;     ret i64 %r
;   }
;
;   define ptr @either_index(i1 %c, ptr %p, i64 %i, i64 %j) {
;     %1 = select i1 %c, i64 %i, i64 %j
;     %r = getelementptr i32, ptr %p, i64 %1
;     ret ptr %r
;   }
;
;   define ptr @either_base(i1 %c, ptr %q, ptr %p, i64 %i) {
;     %1 = select i1 %c, ptr %p, ptr %q
;     %r = getelementptr inbounds i32, ptr %1, i64 %i
;     ret ptr %r
;   }
;
;   define i64 @aligned(ptr align 16 %p, i64 %i) {
;     ret i64 0
;   }
define ptr @no_step(ptr %p, i64 %i) {
  %a = getelementptr inbounds { i32, i64 }, ptr %p, i64 0, i32 0
  %r = getelementptr {}, ptr %a, i64 %i
  ret ptr %r
}

define ptr @keeps_its_type(ptr %p, i64 %i) {
  %j = add i64 %i, 0
  %a = getelementptr inbounds [4 x float], ptr %p, i64 0, i64 %j
  ret ptr %a
}

define ptr @field_then_element(ptr %p) {
  %a = getelementptr inbounds { i32, [4 x i16] }, ptr %p, i64 1, i32 1
  %r = getelementptr inbounds i16, ptr %a, i32 3
  ret ptr %r
}

define ptr @other_strides(ptr %p) {
  %a = getelementptr i32, ptr %p, i64 5
  %r = getelementptr inbounds i16, ptr %a, i64 -3
  ret ptr %r
}

define ptr @unsure_field(ptr %p) {
  %a = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
  %r = getelementptr i8, ptr %a, i64 1
  ret ptr %r
}

define ptr @there_and_back(ptr %p, i64 %i) {
  %n = sub i64 0, %i
  %a = getelementptr i32, ptr %p, i64 %i
  %r = getelementptr i32, ptr %a, i64 %n
  ret ptr %r
}

define ptr @the_rest(ptr %p, i64 %i, i64 %j) {
  %n = sub i64 %j, %i
  %a = getelementptr i32, ptr %p, i64 %i
  %r = getelementptr i32, ptr %a, i64 %n
  ret ptr %r
}

define ptr @new_stride(ptr %p, i64 %i) {
  %n = shl nsw i64 %i, 3
  %r = getelementptr inbounds i8, ptr %p, i64 %n
  ret ptr %r
}

define ptr @bytes_again(ptr %p, i64 %i) {
  %n = ashr exact i64 %i, 2
  %r = getelementptr inbounds i32, ptr %p, i64 %n
  ret ptr %r
}

define i1 @is_base(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %r = icmp eq ptr %a, %p
  ret i1 %r
}

define i1 @differ(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %r = icmp ne ptr %a, %b
  ret i1 %r
}

define i1 @is_below(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

define i64 @from_base(ptr %p, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %p to i64
  %r = sub i64 %x, %y
  ret i64 %r
}

define i64 @between(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i8, ptr %p, i64 %i
  %b = getelementptr i8, ptr %p, i64 %j
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %r = sub i64 %x, %y
  ret i64 %r
}

define ptr @either_index(i1 %c, ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}

define ptr @either_base(i1 %c, ptr %q, ptr %p, i64 %i) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %q, i64 %i
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}

define i64 @aligned(ptr align 16 %p, i64 %i) {
  %a = getelementptr i64, ptr %p, i64 %i
  %x = ptrtoint ptr %a to i64
  %r = and i64 %x, 7
  ret i64 %r
}
