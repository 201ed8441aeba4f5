; LLVM's lowering of LDS has a callee look its variable up in a table, by the kernel's number.
; has: group_segment_fixed_size 20
; gfx700 gfx900 gfx1030 gfx1100 launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[5]]}
target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global i32 poison, !absolute_symbol !0
@llvm.amdgcn.lds.offset.table = internal addrspace(4) constant [2 x i32] [i32 poison, i32 ptrtoint (ptr addrspace(3) @llvm.amdgcn.kernel.k.lds to i32)]
define internal void @set(i32 %x) {
  %row = call i32 @llvm.amdgcn.lds.kernel.id()
  %entry = getelementptr i32, ptr addrspace(4) @llvm.amdgcn.lds.offset.table, i32 %row
  %address = load i32, ptr addrspace(4) %entry
  %p = inttoptr i32 %address to ptr addrspace(3)
  store i32 %x, ptr addrspace(3) %p
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-lds-size"="20" !llvm.amdgcn.lds.kernel.id !1 {
  call void @llvm.donothing() [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.k.lds) ]
  call void @set(i32 5)
  %x = load i32, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  store i32 %x, ptr addrspace(1) %out
  ret void
}
!0 = !{i32 16, i32 17}
!1 = !{i32 1}
