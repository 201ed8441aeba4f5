; Multiplies each element of a buffer by a factor.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr inbounds float, ptr addrspace(1) %data, i32 %id
  %old = load float, ptr addrspace(1) %slot, align 4
  %new = fmul float %old, %factor
  store float %new, ptr addrspace(1) %slot, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
