; An LDS variable that LLVM has already placed at 24 with !absolute_symbol keeps that address:
; the kernel stores 24.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[24]]}
target triple = "amdgcn-amd-amdhsa"
@placed = internal addrspace(3) global i64 poison, align 8, !absolute_symbol !0
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-lds-size"="32" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i64 1, ptr addrspace(3) @placed
  %i = ptrtoint ptr addrspace(3) @placed to i32
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %i, ptr addrspace(1) %slot
  ret void
}
!0 = !{i32 24, i32 25}
