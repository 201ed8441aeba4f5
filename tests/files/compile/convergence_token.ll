; An op under a convergence token sees the lanes of its block.
; chips: gfx900
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 64}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %out) convergent {
entry:
  %token = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ugt i32 %id, 8
  br i1 %few, label %inner, label %done
inner:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id) [ "convergencectrl"(token %token) ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %first, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}

declare token @llvm.experimental.convergence.entry()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.workitem.id.x()
