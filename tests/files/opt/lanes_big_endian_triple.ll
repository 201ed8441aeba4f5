; With no layout, the triple decides the order of bytes, so here the first lane stays.
; has: extractelement
; lacks: trunc
target triple = "powerpc64-unknown-linux-gnu"

define i16 @low_lane(i64 %x) {
  %v = bitcast i64 %x to <4 x i16>
  %r = extractelement <4 x i16> %v, i32 0
  ret i16 %r
}
