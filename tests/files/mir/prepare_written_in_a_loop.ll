; Memory that a loop may write is not read through the scalar cache.
; run: compile --stop-after prepare
; chips: gfx900
; @may_alias has: i32 @eggfold\.load_global\.
; @may_alias count 3: @eggfold\.(load|store|memory_fence|compare_swap)
; @apart has: i32 @eggfold\.load_uniform\.
; @apart count 3: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @may_alias(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %l
l:
  %x = load i32, ptr addrspace(1) %a
  store i32 %x, ptr addrspace(1) %b
  %c = icmp eq i32 %x, 0
  br i1 %c, label %l, label %e
e:
  ret void
}

define amdgpu_kernel void @apart(ptr addrspace(1) noalias %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %l
l:
  %x = load i32, ptr addrspace(1) %a
  store i32 %x, ptr addrspace(1) %b
  %c = icmp eq i32 %x, 0
  br i1 %c, label %l, label %e
e:
  ret void
}
