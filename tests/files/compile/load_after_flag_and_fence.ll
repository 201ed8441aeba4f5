; Another wave of the group may have written the word and then set the flag. So a load after an
; atomic flag and a workgroup fence avoids the scalar cache.
; chips: gfx900
; @atomic has: global_load
; @plain lacks: global_load
define amdgpu_kernel void @atomic(ptr addrspace(1) %p, i32 %u) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = load atomic i32, ptr addrspace(3) null monotonic, align 4
  fence syncscope("workgroup") acquire
  %word = load i32, ptr addrspace(1) %p
  %sum = add i32 %word, %flag
  %place = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @plain(ptr addrspace(1) %p, i32 %u) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = load i32, ptr addrspace(3) null
  fence syncscope("workgroup") acquire
  %word = load i32, ptr addrspace(1) %p
  %sum = add i32 %word, %flag
  %place = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
