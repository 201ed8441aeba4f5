; PAL has no handler: a trap ends the wave, and a breakpoint does nothing.
; lacks: s_trap|s_sethalt
; has: s_endpgm.*s_endpgm
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr addrspace(1) %p, i32 %n) {
  call void @llvm.debugtrap()
  %bad = icmp eq i32 %n, 0
  br i1 %bad, label %fail, label %ok
fail:
  call void @llvm.ubsantrap(i8 1)
  br label %ok
ok:
  store i32 1, ptr addrspace(1) %p
  ret void
}
