; Vector loads shrink to their used lanes unless they are volatile.
; run: compile --stop-after prepare
; chips: gfx900
; @plain has: float @eggfold\.load_global\.
; @plain count 3: @eggfold\.(load|store|memory_fence|compare_swap)
; @volatile has: <4 x i32> @eggfold\.load_global\.
; @volatile count 3: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @plain(ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x float>, ptr addrspace(1) %a, i32 %id
  %v = load <4 x float>, ptr addrspace(1) %p
  %x = extractelement <4 x float> %v, i32 2
  store float %x, ptr addrspace(1) %a
  ret void
}

define amdgpu_kernel void @volatile(ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x float>, ptr addrspace(1) %a, i32 %id
  %v = load volatile <4 x float>, ptr addrspace(1) %p
  %x = extractelement <4 x float> %v, i32 2
  store float %x, ptr addrspace(1) %a
  ret void
}
