; With "denormal-fp-math-f32"="preserve-sign,ieee" (output,input), the denormal 2^-140 times 2^40
; must be 2^-100: inputs are not flushed.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [1]},
;     {"kind": "value", "type": "u32", "data": [512]}],
;   "expect": [[226492416], null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) "denormal-fp-math-f32"="preserve-sign,ieee" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %r = fmul float %x, 0x4270000000000000
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %t
  store float %r, ptr addrspace(1) %slot
  ret void
}
