; What Triton's LLVM and tinygrad write is read, and written as LLVM 22 has it.
; has: store volatile float 0x3EE4F8B580000000.*float 0xFFF0000000000000.*float 0x3FB99999A0000000
; has: half 0xH2E66.*half 0xH7C01.*double 1.200000e\+01.*float 0xFFF8000000000000.*float 0x7FF8000020000000
; has: bfloat 0xR3DCD.*splat \(bfloat 0xR3F80\)
; has: call float @llvm.exp2.f32
define float @f(ptr %p, float %x) {
  store volatile float f0x3727C5AC, ptr %p
  store volatile float -inf, ptr %p
  store volatile float 0.1, ptr %p
  store volatile half 1.000000e-01, ptr %p
  store volatile half +snan(0x1), ptr %p
  store volatile double 0x1.8p+3, ptr %p
  store volatile float -qnan, ptr %p
  store volatile float +nan(0x1), ptr %p
  store volatile bfloat 0.1, ptr %p
  store volatile <2 x bfloat> splat (bfloat f0x3F80), ptr %p
  %r = call float @llvm.exp2.float(float %x)
  ret float %r
}
