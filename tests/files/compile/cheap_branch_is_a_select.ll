; A wave would run both sides anyway, so a divergent branch around one op leaves `exec` alone.
; lacks: exec
; has: v_cndmask
define i32 @f(i32 %x, i32 %y) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %join
then:
  %z = xor i32 %y, 77
  br label %join
join:
  %r = phi i32 [ %z, %then ], [ %x, %entry ]
  ret i32 %r
}
