; A private pointer steps below zero and comes back with a constant. Scratch addresses do not wrap,
; so the two must be added before the access.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]},
;     {"kind": "value", "type": "i32", "data": [-64]}],
;   "expect": [[5], null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %back) {
  %array = alloca [4 x i32], addrspace(5)
  store volatile i32 5, ptr addrspace(5) %array
  %below = getelementptr i8, ptr addrspace(5) %array, i32 %back
  %in = getelementptr i8, ptr addrspace(5) %below, i32 64
  %x = load volatile i32, ptr addrspace(5) %in
  store i32 %x, ptr addrspace(1) %out
  ret void
}
