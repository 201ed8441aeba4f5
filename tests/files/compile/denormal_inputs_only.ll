; Denormal operands count as zero, and denormal results stay.
; The first two lanes start from a negative denormal, and the last two make one. The callee has its
; caller's mode.
; has: float_denorm_mode_32 2\s+\.amdhsa_float_denorm_mode_16_64 2
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [2151677952, 2151677952, 8388608, 8388609]},
;     {"kind": "buffer", "type": "u32", "data": [1082130432, 1048576000, 1056964608, 1077936128]}],
;   "expect": [[2147483648, 2147483648, 4194304, 20971522], [2147483648, 2147483648, 16777216, 2796203]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %xs, ptr addrspace(1) %ys) "denormal-fp-math"="ieee,preserve-sign" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %xs, i32 %id
  %q = getelementptr float, ptr addrspace(1) %ys, i32 %id
  %x = load float, ptr addrspace(1) %p
  %y = load float, ptr addrspace(1) %q
  %product = call float @multiply(float %x, float %y)
  %quotient = fdiv float %x, %y
  store float %product, ptr addrspace(1) %p
  store float %quotient, ptr addrspace(1) %q
  ret void
}
define internal float @multiply(float %x, float %y) "denormal-fp-math"="dynamic" {
  %product = fmul float %x, %y
  ret float %product
}
