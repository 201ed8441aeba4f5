; A clamp is a modifier only where that means the same.
; chips: gfx700 gfx900
; gfx900 @plain has: \sclamp
; gfx900 @keeps_nan lacks: \sclamp
; gfx700 @half lacks: v_max_f16
define float @plain(float %x) {
  %low = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

define float @keeps_nan(float %x) "amdgpu-dx10-clamp"="false" {
  %low = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

define half @half(half %x) {
  %low = call half @llvm.maxnum.f16(half %x, half 0.0)
  %r = call half @llvm.minnum.f16(half %low, half 1.0)
  ret half %r
}
