; Rules on the order of bytes are proved for little-endian layouts, so here the first lane stays.
; has: extractelement
; lacks: trunc
target datalayout = "E"

define i16 @low_lane(i64 %x) {
  %v = bitcast i64 %x to <4 x i16>
  %r = extractelement <4 x i16> %v, i32 0
  ret i16 %r
}
