; A table holds the null pointer of LDS, as clang writes `local int *p = NULL`.
; It must compile, and the field reads as all ones.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u64", "data": [0]}],
;   "expect": [[25769803775]]}
target triple = "amdgcn-amd-amdhsa"
@table = addrspace(1) global { ptr addrspace(3), i32 } { ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)), i32 5 }, align 8
define amdgpu_kernel void @k(ptr addrspace(1) %out)  {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = load i64, ptr addrspace(1) @table, align 1
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %t
  store i64 %x, ptr addrspace(1) %slot
  ret void
}
