; An operand may be in accumulator registers, and a matrix instruction in the text gets its wait states.
; chips: gfx90a gfx942
; has: v_mfma_f32_4x4x1\S* a\[0:3\], v\d+, v\d+, a\[0:3\]\n\ts_nop
; gfx90a gfx942 launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "f32", "data": [0, 0, 0, 0]}], "expect": [[7, 8, 9, 10]]}
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %r = call <4 x float> asm "v_mfma_f32_4x4x1f32 $0, $1, $2, $0", "=a,v,v,0"(float 2.0, float 3.0, <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>)
  store <4 x float> %r, ptr addrspace(1) %out
  ret void
}
