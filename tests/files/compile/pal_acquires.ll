; Every kind of acquire invalidates the whole cache under PAL.
; chips: gfx700 gfx900
; has: (buffer_wbinvl1\s.*){3}
; lacks: buffer_wbinvl1_vol
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr addrspace(1) %p) {
  fence acquire
  atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") acq_rel
  cmpxchg ptr addrspace(1) %p, i32 1, i32 2 monotonic acquire
  ret void
}
