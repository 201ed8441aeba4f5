; From CDNA 2 on a release may have to write a cache back, and later chips name each access's scope.
; chips: gfx90a gfx942 gfx1201
; gfx90a @agent lacks: l2
; gfx90a @system has: buffer_wbl2\n\s*s_waitcnt vmcnt\(0\).*global_atomic_add.*buffer_invl2\n\s*buffer_wbinvl1_vol
; gfx942 @agent has: buffer_wbl2 sc1\n\s*s_waitcnt vmcnt\(0\).*global_atomic_add [^\n]*\]\n\s*s_waitcnt vmcnt\(0\)\n\s*buffer_inv sc1
; gfx942 @system has: buffer_wbl2 sc0 sc1.*global_atomic_add [^\n]* sc1\n.*buffer_inv sc0 sc1
; gfx1201 @agent has: s_wait_storecnt 0.*global_atomic_add_u32 [^\n]* scope:SCOPE_DEV\n\s*s_wait_storecnt 0\n\s*global_inv scope:SCOPE_DEV
; gfx1201 @agent lacks: global_wb
; gfx1201 @system has: global_wb scope:SCOPE_SYS\n\s*s_wait_storecnt 0.*global_atomic_add_u32 [^\n]* scope:SCOPE_SYS.*global_inv scope:SCOPE_SYS
; gfx942 @fence has: buffer_wbl2 sc1.*buffer_inv sc1
; gfx942 @hints has: global_load_dword [^\n]* sc0 sc1\n.*global_store_dword [^\n]*\] nt\n
; gfx1201 @hints has: global_load_b32 [^\n]* scope:SCOPE_SYS\n.*global_store_b32 [^\n]* th:TH_STORE_NT\n
; gfx1201 @barrier has: s_wait_storecnt 0.*s_barrier_signal -1\n\s*s_barrier_wait -1\n\s*global_inv scope:SCOPE_SE
define amdgpu_kernel void @agent(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 1, ptr addrspace(1) %data
  %old = atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("agent") acq_rel
  ret void
}

define amdgpu_kernel void @system(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 1, ptr addrspace(1) %data
  %old = atomicrmw add ptr addrspace(1) %flag, i32 1 acq_rel
  ret void
}

define amdgpu_kernel void @fence(ptr addrspace(1) %data) {
  store i32 1, ptr addrspace(1) %data
  fence syncscope("agent") seq_cst
  ret void
}

define amdgpu_kernel void @hints(ptr addrspace(1) %data) {
  %x = load volatile i32, ptr addrspace(1) %data
  store i32 %x, ptr addrspace(1) %data, !nontemporal !0
  ret void
}

define amdgpu_kernel void @barrier(ptr addrspace(1) %data) {
  store i32 1, ptr addrspace(1) %data
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare void @llvm.amdgcn.s.barrier()

!0 = !{i32 1}
