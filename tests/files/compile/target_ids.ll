; A target id and the features of the same names say which settings the code relies on.
; run: compile
; chips: gfx9-generic gfx10-3-generic gfx11-generic gfx12-generic
; has: amdhsa--gfx[-\d]+generic"
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[7]]}
; run: compile --mattr=-xnack,+sramecc
; chips: gfx900 gfx90a gfx1100
; gfx900 has: amdhsa--gfx900:xnack-"
; gfx90a has: amdhsa--gfx90a:sramecc\+:xnack-"
; gfx1100 has: amdhsa--gfx1100"
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[7]]}
; run: compile
; chips: gfx942:sramecc-
; has: amdhsa--gfx942:sramecc-"
; run: compile
; chips: gfx1100:xnack- gfx90a:xnack
; error: cannot be in a target id
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}
