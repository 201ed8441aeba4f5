; In the interpreter, lanes that go around a loop early wait for the others.
; interpreter launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "i32", "data": [0, 0, 0, 0]}],
;   "expect": [[30, 30, 30, 30]]}
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br label %head
exit:
  %left = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %both = add i64 %left, %seen
  %r = trunc i64 %both to i32
  br label %done
head:
  %first = phi i1 [ true, %entry ], [ false, %body ], [ false, %slow ]
  %seen = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br i1 %first, label %body, label %exit
body:
  br i1 %odd, label %head, label %slow
slow:
  br label %head
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %slot
  ret void
}
