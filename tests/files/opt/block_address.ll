; A block address survives the renumbering of blocks.
; has: blockaddress\(@f, %"5"\)
; has: \n"5":\n
@g = global ptr blockaddress(@f, %5)

define void @f() {
  br label %5
5:
  ret void
}
