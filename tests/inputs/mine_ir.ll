define i16 @magnitude(i16 %x) {
  %wide = sext i16 %x to i64
  %abs = call i64 @llvm.abs.i64(i64 %wide, i1 true)
  %r = trunc i64 %abs to i16
  ret i16 %r
}

define i8 @high_half(i8 %x) {
  %max = call i8 @llvm.umax.i8(i8 %x, i8 11)
  %r = lshr i8 %max, 4
  ret i8 %r
}
