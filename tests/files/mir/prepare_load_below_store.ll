; A load stays below a store that sinks.
; run: compile --stop-after prepare
; chips: gfx900
; @f has: i32 @eggfold\.load_global\..*store_global\.\S*\(\w+ \S+, <2 x i32> .*i16 @eggfold\.load_global\.
; @f count 5: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @f(ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %id
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %p, i32 2
  store i32 %id, ptr addrspace(1) %p1
  %x = load i32, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %p2
  %y = load i16, ptr addrspace(1) %p1
  store volatile i16 %y, ptr addrspace(1) %a
  ret void
}
