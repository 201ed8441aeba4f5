; Attributes and metadata that we do not know are no errors, and the newer denormal mode is obeyed.
; has: .amdhsa_float_denorm_mode_32 0\s+.amdhsa_float_denorm_mode_16_64 3
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "f32", "data": [-3]}], "expect": [[3]]}
target triple = "amdgpu11.00-amd-amdhsa"

declare novel noundef float @llvm.fabs.f32(float novel(1, 2)) novel

define amdgpu_kernel void @k(ptr addrspace(1) novel noalias %p) novel(3) #0 !novel !0 {
  %x = load float, ptr addrspace(1) %p, !novel !0
  %y = call novel float @llvm.fabs.f32(float novel %x) novel
  store float %y, ptr addrspace(1) %p
  ret void
}

attributes #0 = { novel denormal_fpenv(float: preservesign) }
!0 = !{}
