; An address that is a constant is the same in all lanes, so no lane's is read.
; has: s_swappc_b64
; lacks: v_readfirstlane
define i32 @f(i32 %x) {
  %r = call i32 inttoptr (i64 4096 to ptr)(i32 %x)
  call void null()
  ret i32 %r
}
