; An address with a clear bit is not null, so its cast to a flat one needs no test.
; chips: gfx900 gfx1100
; @even lacks: v_cmp|v_cndmask
; @any has: v_cndmask
target triple = "amdgcn-amd-amdhsa"

define ptr @even(i32 %index) {
  %offset = shl i32 %index, 2
  %local = inttoptr i32 %offset to ptr addrspace(3)
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  ret ptr %flat
}

define ptr @any(ptr addrspace(3) %local) {
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  ret ptr %flat
}
