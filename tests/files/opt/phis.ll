; Ops move across a phi of two values, but no value is used where it does not exist.
; run: opt --check
; output:
;   declare i8 @get()
;
;   define i8 @same(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %a = add i8 %x, %y
;     ret i8 %a
;   }
;
;   define i8 @or_poison(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     ret i8 %x
;   }
;
;   define i8 @or_undef(i1 %c, i8 noundef %x) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     ret i8 %x
;   }
;
;   define i8 @one_side_only(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     %a = call i8 @get()
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %v = phi i8 [ %a, %left ], [ poison, %right ]
;     ret i8 %v
;   }
;
;   define i8 @sink(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %0 = phi i8 [ %x, %left ], [ %y, %right ]
;     %v = add nsw i8 %z, %0
;     ret i8 %v
;   }
;
;   define i8 @sink_left(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %0 = phi i8 [ %x, %left ], [ %y, %right ]
;     %v = shl i8 %z, %0
;     ret i8 %v
;   }
;
;   define i16 @sink_cast(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %0 = phi i8 [ %x, %left ], [ %y, %right ]
;     %v = sext i8 %0 to i16
;     ret i16 %v
;   }
;
;   define i1 @sink_comparison(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %0 = phi i8 [ %x, %left ], [ %y, %right ]
;     %v = icmp ult i8 %0, %z
;     ret i1 %v
;   }
;
;   define ptr @sink_step(i1 %c, ptr %p, i64 %i, i64 %j) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %0 = phi i64 [ %i, %left ], [ %j, %right ]
;     %v = getelementptr inbounds i32, ptr %p, i64 %0
;     ret ptr %v
;   }
;
;   define i8 @division_stays(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     %a = udiv i8 %x, %z
;     br label %join
;
;   right:
;     %b = udiv i8 %y, %z
;     br label %join
;
;   join:
;     %v = phi i8 [ %a, %left ], [ %b, %right ]
;     ret i8 %v
;   }
;
;   define i8 @constants(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %r = phi i8 [ 15, %left ], [ 20, %right ]
;     ret i8 %r
;   }
;
;   define i16 @cast_constants(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %r = phi i16 [ 3, %left ], [ -4, %right ]
;     ret i16 %r
;   }
;
;   define i1 @compare_constants(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %r = phi i1 [ true, %left ], [ false, %right ]
;     ret i1 %r
;   }
;
;   define i8 @select_by_edge(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %r = phi i8 [ %x, %left ], [ %y, %right ]
;     ret i8 %r
;   }
;
;   define i8 @arm_comes_later(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %v = phi i1 [ true, %left ], [ false, %right ]
;     %late = call i8 @get()
;     %r = select i1 %v, i8 %late, i8 %y
;     ret i8 %r
;   }
;
;   define i1 @range(i1 %c, i8 %x, i8 %y, i8 %z) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     ret i1 true
;   }
declare i8 @get()

define i8 @same(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i8 %x, %y
  br label %join
right:
  %b = add i8 %y, %x
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

define i8 @or_poison(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ %x, %left ], [ poison, %right ]
  ret i8 %v
}

define i8 @or_undef(i1 %c, i8 noundef %x) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ undef, %left ], [ %x, %right ]
  ret i8 %v
}

define i8 @one_side_only(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = call i8 @get()
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ poison, %right ]
  ret i8 %v
}

define i8 @sink(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add nsw i8 %x, %z
  br label %join
right:
  %b = add nuw nsw i8 %y, %z
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

define i8 @sink_left(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = shl i8 %z, %x
  br label %join
right:
  %b = shl i8 %z, %y
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

define i16 @sink_cast(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = sext i8 %x to i16
  br label %join
right:
  %b = sext i8 %y to i16
  br label %join
join:
  %v = phi i16 [ %a, %left ], [ %b, %right ]
  ret i16 %v
}

define i1 @sink_comparison(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = icmp ult i8 %x, %z
  br label %join
right:
  %b = icmp ult i8 %y, %z
  br label %join
join:
  %v = phi i1 [ %a, %left ], [ %b, %right ]
  ret i1 %v
}

define ptr @sink_step(i1 %c, ptr %p, i64 %i, i64 %j) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  br label %join
right:
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  br label %join
join:
  %v = phi ptr [ %a, %left ], [ %b, %right ]
  ret ptr %v
}

define i8 @division_stays(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = udiv i8 %x, %z
  br label %join
right:
  %b = udiv i8 %y, %z
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

define i8 @constants(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ 3, %left ], [ 4, %right ]
  %r = mul i8 %v, 5
  ret i8 %r
}

define i16 @cast_constants(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ 3, %left ], [ -4, %right ]
  %r = sext i8 %v to i16
  ret i16 %r
}

define i1 @compare_constants(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ 3, %left ], [ 9, %right ]
  %r = icmp ult i8 %v, 5
  ret i1 %r
}

define i8 @select_by_edge(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i1 [ true, %left ], [ false, %right ]
  %r = select i1 %v, i8 %x, i8 %y
  ret i8 %r
}

define i8 @arm_comes_later(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i1 [ true, %left ], [ false, %right ]
  %late = call i8 @get()
  %r = select i1 %v, i8 %late, i8 %y
  ret i8 %r
}

define i1 @range(i1 %c, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = lshr i8 %x, 4
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ 9, %right ]
  %r = icmp ult i8 %v, 16
  ret i1 %r
}
