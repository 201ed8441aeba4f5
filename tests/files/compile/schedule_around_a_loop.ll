; A phi that starts as poison has one writer, at the end of its loop. That may not move above the readers.
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 2}}, {"kind": "value", "type": "u32", "data": [5]}]}
define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %last = phi i32 [poison, %entry], [%this, %loop]
  %sum = phi i32 [%id, %entry], [%more, %loop]
  %square = mul i32 %sum, %sum
  %cube = mul i32 %square, %sum
  %mixed = xor i32 %cube, %last
  %first = icmp eq i32 %i, 0
  %more = select i1 %first, i32 3, i32 %mixed
  %this = add i32 %i, %id
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %more, ptr addrspace(1) %to
  ret void
}
