; Constants are folded with the mode's treatment of operands and of results. Under a dynamic mode,
; only what no treatment changes is folded. 0x3730000000000000 is the denormal 2^-140.
; has: @outputs_only\(\)[^}]*ret float 0x39B0000000000000
; has: @inputs_only\(\)[^}]*ret float 0x3730000000000000
; has: @dynamic_denormal\(\)[^}]*fmul
; has: @dynamic_normal\(\)[^}]*ret float 6
define float @outputs_only() "denormal-fp-math"="preserve-sign,ieee" {
  %r = fmul float 0x3730000000000000, 0x4270000000000000
  ret float %r
}
define float @inputs_only() "denormal-fp-math"="ieee,preserve-sign" {
  %r = fmul float 0x39B0000000000000, 0x3D70000000000000
  ret float %r
}
define float @dynamic_denormal() "denormal-fp-math"="dynamic" {
  %r = fmul float 0x3730000000000000, 0x4270000000000000
  ret float %r
}
define float @dynamic_normal() "denormal-fp-math"="dynamic" {
  %r = fmul float 2.0, 3.0
  ret float %r
}
