; An ordered atomic is fenced on both sides.
; run: compile --stop-after prepare
; chips: gfx900
; @f has: void @eggfold\.memory_fence\..*i32 @eggfold\.compare_swap_global\..*void @eggfold\.memory_fence\.
; @f count 5: @eggfold\.(load|store|memory_fence|compare_swap)
define amdgpu_kernel void @f(ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw fmax ptr addrspace(1) %a, float 1.0 acq_rel
  ret void
}
