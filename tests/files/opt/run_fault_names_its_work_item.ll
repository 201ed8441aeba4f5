; A fault in the interpreter names its work-item.
; interpreter launch: {"kernel": "f", "grid": [8, 1, 1], "workgroup": [8, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": {"count": 5}}]}
; fault: \(work-item \[5, 0, 0\] of workgroup \[0, 0, 0\]\)\n
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = add i32 0, 0
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %slot
  ret void
}
