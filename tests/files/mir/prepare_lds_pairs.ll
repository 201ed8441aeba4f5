; Distant dwords of LDS go in pairs, even through flat pointers.
; run: compile --stop-after prepare
; chips: gfx900
; @f has: <2 x i32> @eggfold\.load_local_pair\..*store_local_pair\.\S*\(\w+ \S+, i32 
; @f count 3: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @f(ptr addrspace(3) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flat = addrspacecast ptr addrspace(3) %a to ptr
  %p = getelementptr i32, ptr %flat, i32 %id
  %q = getelementptr i32, ptr %p, i32 256
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  store i32 %y, ptr %p
  store i32 %x, ptr %q
  ret void
}
