; A 64-bit scalar shift gives both halves, so the low one is not shifted again.
; chips: gfx900 gfx1100
; count 1: s_lshl_b
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 inreg %index, i64 %base) {
  %bytes = shl i64 %index, 5
  %sum = add i64 %base, %bytes
  ret i64 %sum
}
