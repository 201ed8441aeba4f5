; Neighbouring accesses merge unless they may alias.
; run: compile --stop-after prepare
; chips: gfx900
; @apart has: <4 x i32> @eggfold\.load_uniform\..*<2 x i32> @eggfold\.load_global\..*store_global\.\S*\(\w+ \S+, <2 x i32> 
; @apart count 3: @eggfold\.(load|store|memory_fence|compare_swap)
; @may_alias has: i32 @eggfold\.load_global\..*store_global\.\S*\(\w+ \S+, i32 .*i32 @eggfold\.load_global\..*store_global\.\S*\(\w+ \S+, i32 
; @may_alias count 5: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @apart(ptr addrspace(1) noalias %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = add nsw i32 %id, 1
  %a0 = getelementptr i32, ptr addrspace(1) %a, i32 %id
  %a1 = getelementptr i32, ptr addrspace(1) %a, i32 %next
  %b0 = getelementptr i32, ptr addrspace(1) %b, i32 %id
  %b1 = getelementptr i32, ptr addrspace(1) %b, i32 %next
  %x = load i32, ptr addrspace(1) %a0
  store i32 %x, ptr addrspace(1) %b0
  %y = load i32, ptr addrspace(1) %a1
  store i32 %y, ptr addrspace(1) %b1
  ret void
}

define amdgpu_kernel void @may_alias(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = add nsw i32 %id, 1
  %a0 = getelementptr i32, ptr addrspace(1) %a, i32 %id
  %a1 = getelementptr i32, ptr addrspace(1) %a, i32 %next
  %b0 = getelementptr i32, ptr addrspace(1) %b, i32 %id
  %b1 = getelementptr i32, ptr addrspace(1) %b, i32 %next
  %x = load i32, ptr addrspace(1) %a0
  store i32 %x, ptr addrspace(1) %b0
  %y = load i32, ptr addrspace(1) %a1
  store i32 %y, ptr addrspace(1) %b1
  ret void
}
