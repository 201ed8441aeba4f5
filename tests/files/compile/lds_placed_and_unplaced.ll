; Variables without an address go after all that LLVM has handed out, and the dynamic LDS stays
; where LLVM put it. A variable with an address can be reached by that number.
; has: group_segment_fixed_size 128
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "dynamic_lds": 4, "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0]}], "expect": [[64, 128, 11]]}
target triple = "amdgcn-amd-amdhsa"
@placed = internal addrspace(3) global [2 x i32] poison, !absolute_symbol !0
@loose = internal addrspace(3) global [4 x i32] poison, align 16
@dynamic = external addrspace(3) global [0 x i8], align 4, !absolute_symbol !1
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-lds-size"="64" {
  store i32 11, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @placed, i32 4)
  store <4 x i32> zeroinitializer, ptr addrspace(3) @loose
  store i32 0, ptr addrspace(3) @dynamic
  %x = load i32, ptr addrspace(3) inttoptr (i32 4 to ptr addrspace(3))
  %all = insertelement <3 x i32> <i32 ptrtoint (ptr addrspace(3) @loose to i32), i32 ptrtoint (ptr addrspace(3) @dynamic to i32), i32 0>, i32 %x, i32 2
  store <3 x i32> %all, ptr addrspace(1) %out, align 4
  ret void
}
!0 = !{i32 0, i32 1}
!1 = !{i32 128, i32 129}
