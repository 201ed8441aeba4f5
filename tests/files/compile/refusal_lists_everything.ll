; One run names all that the module lacks, and what two functions share only once.
; error: ^(?!.*`llvm.tan.f32` is.*`llvm.tan.f32` is).*`@t`.*`naked`.*`llvm.tan.f32`.*`llvm.powi.f32.i32`.*`@g`.*`llvm.amdgcn.interp.p1`
@t = thread_local addrspace(1) global i32 0

define float @f(float %x, i32 %n) naked {
  %a = call float @llvm.tan.f32(float %x)
  %b = call float @llvm.powi.f32.i32(float %a, i32 %n)
  ret float %b
}

define float @g(float %x, i32 %n) {
  %a = call float @llvm.tan.f32(float %x)
  %b = call float @llvm.amdgcn.interp.p1(float %a, i32 0, i32 0, i32 %n)
  ret float %b
}
