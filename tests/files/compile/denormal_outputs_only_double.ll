; Denormal results are flushed, and denormal operands are not.
; The first two lanes start from a negative denormal, and the last two make one. The callee has its
; caller's mode.
; has: float_denorm_mode_32 1\s+\.amdhsa_float_denorm_mode_16_64 1
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [9225623836668461056, 9225623836668461056, 4503599627370496, 4503599627370497]},
;     {"kind": "buffer", "type": "u64", "data": [4616189618054758400, 4598175219545276416, 4602678819172646912, 4613937818241073152]}],
;   "expect": [[9232379236109516800, 9223372036854775808, 0, 11258999068426242], [9223372036854775808, 9232379236109516800, 9007199254740992, 0]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %xs, ptr addrspace(1) %ys) "denormal-fp-math"="preserve-sign,ieee" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr double, ptr addrspace(1) %xs, i32 %id
  %q = getelementptr double, ptr addrspace(1) %ys, i32 %id
  %x = load double, ptr addrspace(1) %p
  %y = load double, ptr addrspace(1) %q
  %product = call double @multiply(double %x, double %y)
  %quotient = fdiv double %x, %y
  store double %product, ptr addrspace(1) %p
  store double %quotient, ptr addrspace(1) %q
  ret void
}
define internal double @multiply(double %x, double %y) "denormal-fp-math"="dynamic" {
  %product = fmul double %x, %y
  ret double %product
}
