; LDS is reachable after a write to a variable lane, although both may need m0.
; launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]},
;            {"kind": "value", "type": "u32", "data": [41]}],
;   "expect": [[0, 41, 2, 3], null]}
@shared = addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %a, i32 %u) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %u, 3
  %x = call i32 @llvm.amdgcn.writelane.i32(i32 %u, i32 %lane, i32 %id)
  %p = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %x, ptr addrspace(3) %p
  %y = load volatile i32, ptr addrspace(3) %p
  %q = getelementptr i32, ptr addrspace(1) %a, i32 %id
  store i32 %y, ptr addrspace(1) %q
  ret void
}
