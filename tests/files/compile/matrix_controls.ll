; Four blocks share the A of the third and take B from the upper lanes. The first product is a factor
; and the addend of the second, which must wait for it and may not write over its own factor.
; chips: gfx90a gfx942 gfx950
; has: v_mfma_i32_16x16x4\w*i8 [^\n]* cbsz:2 abid:2 blgp:2\n.*s_nop 7\n.*v_mfma
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": {"count": 1024, "first": 77, "step": 2654435761, "modulo": 4294967291}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x i32>, ptr addrspace(1) %data, i32 %lane
  %c = load <16 x i32>, ptr addrspace(1) %own
  %a = extractelement <16 x i32> %c, i32 3
  %first = call <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32 %a, i32 %lane, <16 x i32> %c, i32 2, i32 2, i32 2)
  %b = extractelement <16 x i32> %first, i32 5
  %second = call <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32 -3, i32 %b, <16 x i32> %first, i32 0, i32 0, i32 0)
  store <16 x i32> %second, ptr addrspace(1) %own
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32, i32, <16 x i32>, i32, i32, i32)
