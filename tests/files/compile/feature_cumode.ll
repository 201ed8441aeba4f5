; The feature belongs to one kernel. Its fence within the workgroup invalidates nothing.
; chips: gfx1030 gfx1100
; has: amdhsa_workgroup_processor_mode 0.*\nspread:.*buffer_gl0_inv
; lacks: buffer_gl0_inv.*\nspread:|\nspread:.*amdhsa_workgroup_processor_mode 0
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @close(ptr addrspace(1) %p) "target-features"="+cumode,+dot1-insts,-xnack,+unheard-of" {
  store i32 1, ptr addrspace(1) %p
  fence syncscope("workgroup") acq_rel
  ret void
}
define amdgpu_kernel void @spread(ptr addrspace(1) %p) "target-features"="-cumode" {
  store i32 1, ptr addrspace(1) %p
  fence syncscope("workgroup") acq_rel
  ret void
}
