; Each function has an idle addition, so it is written anew. Its accesses must come back as they were.
; run: opt --check
; output:
;   declare void @other()
;
;   define i32 @may_alias(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     store i32 %y, ptr %q, align 4
;     %r = load i32, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @overlap(ptr %p, ptr %q, i32 %x, i32 %y) {
;     %near = getelementptr i8, ptr %p, i64 3
;     store i32 %x, ptr %p, align 4
;     store i32 %y, ptr %near, align 1
;     %r = load i32, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @read_between(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     %r = load i32, ptr %q, align 4
;     store i32 %y, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @call_between(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     call void @other()
;     %r = load i32, ptr %p, align 4, !nontemporal !0
;     ret i32 %r
;   }
;
;   define i32 @trap_between(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     %r = udiv i32 %x, %y
;     store i32 %y, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @volatile(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store volatile i32 %x, ptr %p, align 4
;     store i32 %y, ptr %p, align 4
;     %r = load volatile i32, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @atomic(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store atomic i32 %x, ptr %p unordered, align 4
;     %r = load i32, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @covered_in_part(ptr %p, ptr %q, i32 %x, i32 %y) {
;     store i32 %x, ptr %p, align 4
;     store i16 1, ptr %p, align 4
;     %r = load i32, ptr %p, align 4
;     ret i32 %r
;   }
;
;   define i32 @may_be_poison(ptr %p, ptr %q, i32 %x, i32 %y) {
;     %a = load i32, ptr %p, align 4, !range !1
;     %b = load i32, ptr %p, align 4
;     %c = icmp eq i32 %x, 0
;     %r = select i1 %c, i32 %a, i32 %b
;     ret i32 %r
;   }
;
;   !0 = !{i32 1}
;   !1 = !{i32 0, i32 10}
declare void @other()
!0 = !{i32 1}
!1 = !{i32 0, i32 10}

define i32 @may_alias(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  %r = load i32, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @overlap(ptr %p, ptr %q, i32 %x, i32 %y) {
  %near = getelementptr i8, ptr %p, i64 3
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %near, align 1
  %r = load i32, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @read_between(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  %r = load i32, ptr %q, align 4
  store i32 %y, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @call_between(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  call void @other()
  %r = load i32, ptr %p, align 4, !nontemporal !0
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @trap_between(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  %r = udiv i32 %x, %y
  store i32 %y, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @volatile(ptr %p, ptr %q, i32 %x, i32 %y) {
  store volatile i32 %x, ptr %p, align 4
  store i32 %y, ptr %p, align 4
  %r = load volatile i32, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @atomic(ptr %p, ptr %q, i32 %x, i32 %y) {
  store atomic i32 %x, ptr %p unordered, align 4
  %r = load i32, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @covered_in_part(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  store i16 1, ptr %p, align 4
  %r = load i32, ptr %p, align 4
  %idle = add i32 %r, 0
  ret i32 %idle
}

define i32 @may_be_poison(ptr %p, ptr %q, i32 %x, i32 %y) {
  %a = load i32, ptr %p, align 4, !range !1
  %b = load i32, ptr %p, align 4
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 %a, i32 %b
  %idle = add i32 %r, 0
  ret i32 %idle
}
