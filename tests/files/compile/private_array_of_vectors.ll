; clang reads `t[i]` of a private `float8 t[4]` through `<4 x i256>`. The wide integer is only moved.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0, 0, 0, 0, 0]},
;   {"kind": "buffer", "type": "u32", "data": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]},
;   {"kind": "value", "type": "u32", "data": [2]}],
;   "expect": [[16, 17, 18, 19, 20, 21, 22, 23], null, null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %i) {
  %all = load <32 x float>, ptr addrspace(1) %in, align 4
  %rows = bitcast <32 x float> %all to <4 x i256>
  %row = extractelement <4 x i256> %rows, i32 %i
  store i256 %row, ptr addrspace(1) %out, align 4
  ret void
}
