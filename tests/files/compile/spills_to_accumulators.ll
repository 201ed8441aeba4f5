; More values than there are VGPRs wait in accumulator registers, and not in scratch memory.
; chips: gfx90a gfx942
; has: v_accvgpr_write_b32.*v_accvgpr_read_b32
; has: private_segment_fixed_size 0\n
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 288, "first": 5, "step": 3}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,256" {
  %all = load volatile <288 x i32>, ptr addrspace(1) %data, align 4
  %reversed = call <288 x i32> @llvm.vector.reverse.v288i32(<288 x i32> %all)
  store volatile <288 x i32> %reversed, ptr addrspace(1) %data, align 4
  ret void
}

declare <288 x i32> @llvm.vector.reverse.v288i32(<288 x i32>)
