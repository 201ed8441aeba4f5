; What is wrong with inline assembly is said with its place.
; chips: gfx900
; error: unknown instruction `v_nothing`
; error: `v_add3_u32 v\d+, s\d+, s\d+, 1` is illegal: it exceeds the constant bus
; error: the constraint `=\*m` in inline assembly
; error: the reference `\$2` in inline assembly
; error: the directive `.byte` is not supported
; error: may not name the stack pointer
; error: a register that gfx900 lacks
define void @unknown() {
  call void asm "v_nothing", ""()
  ret void
}
define i32 @illegal(i32 inreg %a, i32 inreg %b) {
  %r = call i32 asm "v_add3_u32 $0, $1, $2, 1", "=v,s,s"(i32 %a, i32 %b)
  ret i32 %r
}
define void @memory(ptr %p) {
  call void asm "", "=*m"(ptr elementtype(i32) %p)
  ret void
}
define void @reference() {
  call void asm "s_nop $2", "n"(i32 1)
  ret void
}
define void @directive() {
  call void asm ".byte 0", ""()
  ret void
}
define void @stack() {
  call void asm "", "~{s32}"()
  ret void
}
define void @accumulator() {
  call void asm "", "a"(i32 1)
  ret void
}
