; A choice of the lesser becomes a minimum. For i64 the minimum expands to that choice again, which
; must not loop.
; chips: gfx900
; @narrow has: \tv_min_i32(_e32|_e64)? 
; @narrow count 1: \tv_
; @wide count 3: \tv_
define i32 @narrow(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

define i64 @wide(i64 %a, i64 %b) {
  %c = icmp slt i64 %a, %b
  %r = select i1 %c, i64 %a, i64 %b
  ret i64 %r
}
