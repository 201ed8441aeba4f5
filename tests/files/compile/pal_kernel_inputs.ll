; A kernel's resource register asks for the inputs that it reads: two user SGPRs, two workgroup
; ids and two work-item ids.
; chips: gfx900
; has: 0x2e13: 0x984
target triple = "amdgcn-amd-amdpal"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %g = call i32 @llvm.amdgcn.workgroup.id.y()
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  %x = add i32 %g, %i
  store i32 %x, ptr addrspace(1) %p
  ret void
}
