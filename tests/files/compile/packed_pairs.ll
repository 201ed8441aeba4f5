; Pairs of halves use packed instructions on the chips that have them.
; gfx900 gfx1030 gfx1100 has: v_pk_mul_f16
; gfx700 lacks: v_pk_mul_f16
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u16", "data": {"count": 512, "first": 12288, "step": 7}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %id
  %second = getelementptr i32, ptr addrspace(1) %first, i32 2
  %a = load volatile <2 x half>, ptr addrspace(1) %first
  %b = load volatile <2 x half>, ptr addrspace(1) %second
  %product = fmul <2 x half> %a, %b
  %bits = bitcast <2 x half> %product to <2 x i16>
  %sum = add <2 x i16> %bits, <i16 3, i16 -200>
  store <2 x i16> %sum, ptr addrspace(1) %first
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
