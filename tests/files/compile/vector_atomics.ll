; An atomic on a vector is one instruction where the chip has it, and otherwise a loop.
; chips: gfx900 gfx942 gfx1100 gfx1201
; gfx942 gfx1201 has: global_atomic_pk_add_f16.*global_atomic_pk_add_bf16
; gfx900 gfx1100 count 3: atomic_cmpswap
; launch: {"kernel": "k", "grid": [3, 1, 1], "workgroup": [3, 1, 1], "args": [
;   {"kind": "buffer", "type": "f16", "data": [1, 2]},
;   {"kind": "buffer", "type": "bf16", "data": [1, 2]},
;   {"kind": "buffer", "type": "f32", "data": [1, 9]},
;   {"kind": "buffer", "type": "f32", "data": [0, 0]}],
;   "expect": [[2.5, -1], [2.5, -1], [4, 9], [null, 9]]}

define amdgpu_kernel void @k(ptr addrspace(1) %h, ptr addrspace(1) %b, ptr addrspace(1) %f, ptr addrspace(1) %out) {
  %x = atomicrmw fadd ptr addrspace(1) %h, <2 x half> <half 0.5, half -1.0> syncscope("agent") monotonic
  %y = atomicrmw fadd ptr addrspace(1) %b, <2 x bfloat> <bfloat 0.5, bfloat -1.0> syncscope("agent") monotonic
  %z = atomicrmw fmax ptr addrspace(1) %f, <2 x float> splat (float 4.0) syncscope("agent") monotonic
  store <2 x float> %z, ptr addrspace(1) %out
  ret void
}
