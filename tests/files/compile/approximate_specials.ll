; `afn` lets a quotient or a remainder be inexact, but not turn an infinity or a number into a NaN.
; launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "f64", "data": [3, 3, "inf", 7]},
;            {"kind": "buffer", "type": "f64", "data": [0, "inf", 2, 2]}],
;   "expect": [["inf", 0, "inf", 3.5], ["nan", 3, "nan", 1]]}
; @finite lacks: v_div_fixup
define amdgpu_kernel void @f(ptr addrspace(1) %xs, ptr addrspace(1) %ys) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr double, ptr addrspace(1) %xs, i32 %id
  %q = getelementptr double, ptr addrspace(1) %ys, i32 %id
  %x = load double, ptr addrspace(1) %p
  %y = load double, ptr addrspace(1) %q
  %quotient = fdiv afn double %x, %y
  %remainder = frem afn double %x, %y
  store double %quotient, ptr addrspace(1) %p
  store double %remainder, ptr addrspace(1) %q
  ret void
}

define double @finite(double %x, double %y) {
  %quotient = fdiv afn ninf double %x, %y
  ret double %quotient
}
