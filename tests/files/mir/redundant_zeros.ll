; Two zeros of the first store are still in the registers where the second wants them.
; run: compile --stop-after tidy
; chips: gfx900
; count 6: , 0\n
; run: compile --stop-after redundant-copies
; chips: gfx900
; count 4: , 0\n
define void @f(ptr addrspace(1) %place, i32 %x) {
  %a = mul i32 %x, 9
  %a.all = insertelement <4 x i32> zeroinitializer, i32 %a, i32 0
  store volatile <4 x i32> %a.all, ptr addrspace(1) %place, align 16
  %b = mul i32 %x, 11
  %b.all = insertelement <4 x i32> zeroinitializer, i32 %b, i32 0
  store volatile <4 x i32> %b.all, ptr addrspace(1) %place, align 16
  ret void
}
