; A settled branch takes its dead code and its phis along.
; output:
;   define ptr @f(i8 %x, ptr %p) {
;   entry:
;     br label %join
;
;   dead:
;     unreachable
;
;   join:
;     ret ptr %p
;   }
define ptr @f(i8 %x, ptr %p) {
entry:
  %c = icmp ule i8 %x, -1
  br i1 %c, label %join, label %dead
dead:
  store i8 0, ptr %p
  br label %join
join:
  %i = phi i64 [0, %entry], [1, %dead]
  %r = getelementptr i8, ptr %p, i64 %i
  ret ptr %r
}
