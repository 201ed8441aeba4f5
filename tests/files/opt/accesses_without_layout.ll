; LLVM takes this triple to be big-endian, so the narrow load does not read the low half.
; run: opt
; has: load i16
; lacks: trunc
target triple = "powerpc64-unknown-linux-gnu"

define i16 @f(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %r = load i16, ptr %p, align 4
  ret i16 %r
}
