define i32 @convert_int_sat(float %x) {
  %is_low = fcmp ole float %x, 0xC1E0000000000000
  %raised = select i1 %is_low, float 0xC1E0000000000000, float %x
  %r = fptosi float %raised to i32
  ret i32 %r
}

define i32 @clear_bits(i32 %x) {
  %low = and i32 %x, 31
  %r = xor i32 %low, 31
  ret i32 %r
}
