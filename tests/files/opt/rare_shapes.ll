; The sign of a float is read before it is widened.
; @sign lacks: fpext
define i1 @sign(float %x) {
  %wide = fpext float %x to double
  %bits = bitcast double %wide to i64
  %r = icmp slt i64 %bits, 0
  ret i1 %r
}

; Two tests of one value join, although a third condition stands between them.
; @gathered count 1: icmp
define i1 @gathered(i8 noundef %x, i1 noundef %other) {
  %one = and i8 %x, 1
  %four = and i8 %x, 4
  %a = icmp eq i8 %one, 0
  %b = icmp eq i8 %four, 0
  %first = and i1 %other, %a
  %r = and i1 %first, %b
  ret i1 %r
}

; Two reversals around a truncation take the high half.
; @reversed lacks: bswap
define i16 @reversed(i32 %x) {
  %a = call i32 @llvm.bswap.i32(i32 %x)
  %low = trunc i32 %a to i16
  %r = call i16 @llvm.bswap.i16(i16 %low)
  ret i16 %r
}

; An address is zero if its pointer is null.
; @null lacks: ptrtoint
define i1 @null(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %r = icmp eq i64 %a, 0
  ret i1 %r
}
