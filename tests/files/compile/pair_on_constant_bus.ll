; Where a pair and a dword compete for the constant bus, the dword is copied, which takes one move.
; chips: gfx900
; has: v_mad_u64_u32 v\[\d+:\d+\], [^\n]*, s\[\d+:\d+\]\n
; count 1: v_mov_b32
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i32 inreg %scale, i32 inreg %unused, i64 inreg %base, i32 %index) {
  %wide_scale = zext i32 %scale to i64
  %wide_index = zext i32 %index to i64
  %product = mul i64 %wide_index, %wide_scale
  %sum = add i64 %product, %base
  ret i64 %sum
}
