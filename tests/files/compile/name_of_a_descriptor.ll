; The descriptor of `@k` is the symbol `k.kd`, so nothing else can be. PAL has no descriptors.
; run: compile
; error: the name "k.kd" cannot be a symbol: a kernel's descriptor has that name.*<stdin>:9:
; run: compile --mtriple amdgcn-amd-amdpal
; has: \nk.kd:
define amdgpu_kernel void @k() {
  ret void
}
@k.kd = addrspace(1) global i32 0
