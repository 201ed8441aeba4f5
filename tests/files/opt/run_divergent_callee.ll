; In the interpreter, lanes may call different functions.
; interpreter launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": [0, 0, 0, 0]}],
;   "expect": [[0, -1, 4, -3]]}
define i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %callee = select i1 %odd, ptr @negate, ptr @double
  %r = call i32 %callee(i32 %id)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %slot
  ret void
}
