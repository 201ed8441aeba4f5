; A load after a flag is acquired avoids the scalar cache.
; run: compile --stop-after prepare
; chips: gfx900
; @monotonic has: i32 @eggfold\.load_local\..*i32 @eggfold\.load_uniform\.
; @monotonic lacks: load_global
; @acquire has: i32 @eggfold\.load_local\..*i32 @eggfold\.load_global\.
define amdgpu_kernel void @monotonic(ptr addrspace(1) %a, ptr addrspace(3) %flag) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %set = load atomic i32, ptr addrspace(3) %flag syncscope("workgroup") monotonic, align 4
  %x = load i32, ptr addrspace(1) %a
  %sum = add i32 %x, %set
  store i32 %sum, ptr addrspace(3) %flag
  ret void
}

define amdgpu_kernel void @acquire(ptr addrspace(1) %a, ptr addrspace(3) %flag) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %set = load atomic i32, ptr addrspace(3) %flag syncscope("workgroup") acquire, align 4
  %x = load i32, ptr addrspace(1) %a
  %sum = add i32 %x, %set
  store i32 %sum, ptr addrspace(3) %flag
  ret void
}
