; In the interpreter, lanes are in lock step at volatile accesses but not at plain ones.
; interpreter launch: {"kernel": "volatile", "grid": [3, 1, 1], "workgroup": [3, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": [0, 0, 0]}],
;   "expect": [[1, 1, 1]]}
; interpreter launch: {"kernel": "plain", "grid": [3, 1, 1], "workgroup": [3, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": [0, 0, 0]}],
;   "expect": [[1, 2, 3]]}
@shared = addrspace(3) global i32 poison

define amdgpu_kernel void @volatile(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @shared
  %old = load volatile i32, ptr addrspace(3) @shared
  %r = add i32 %old, 1
  store volatile i32 %r, ptr addrspace(3) @shared
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @plain(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @shared
  %old = load i32, ptr addrspace(3) @shared
  %r = add i32 %old, 1
  store i32 %r, ptr addrspace(3) @shared
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %slot
  ret void
}
