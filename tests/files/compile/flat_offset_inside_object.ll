; A constant goes into the offset field of a flat access if `inbounds` keeps the base in the object.
; chips: gfx900 gfx1030 gfx1100
; has: flat_load_\w+ [^\n]* offset:64
; has: flat_atomic_\w+ [^\n]* offset:128
; lacks: offset:256
target triple = "amdgcn-amd-amdhsa"
define void @k(ptr %p, ptr %q) {
  %a = getelementptr inbounds i8, ptr %p, i64 64
  %x = load i32, ptr %a
  %b = getelementptr inbounds i8, ptr %p, i64 128
  %old = atomicrmw add ptr %b, i32 %x syncscope("agent") monotonic
  %c = getelementptr nuw i8, ptr %q, i64 256
  store i32 %old, ptr %c
  ret void
}
