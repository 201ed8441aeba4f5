; An `alloca` of constant size gives new memory on each pass through a loop. Lane `t` links `t + 1`
; nodes that hold 1, 2 and so on into a list, and then adds them up.
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]}],
;   "expect": [[1, 3, 6, 10]]}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %link
link:
  %i = phi i32 [ 0, %entry ], [ %n, %link ]
  %head = phi ptr addrspace(5) [ poison, %entry ], [ %node, %link ]
  %node = alloca { ptr addrspace(5), i32 }, addrspace(5)
  %n = add i32 %i, 1
  %field = getelementptr i8, ptr addrspace(5) %node, i32 4
  store ptr addrspace(5) %head, ptr addrspace(5) %node
  store i32 %n, ptr addrspace(5) %field
  %more = icmp ult i32 %i, %t
  br i1 %more, label %link, label %walk
walk:
  %left = phi i32 [ %n, %link ], [ %fewer, %walk ]
  %at = phi ptr addrspace(5) [ %node, %link ], [ %next, %walk ]
  %sum = phi i32 [ 0, %link ], [ %total, %walk ]
  %held = getelementptr i8, ptr addrspace(5) %at, i32 4
  %x = load i32, ptr addrspace(5) %held
  %next = load ptr addrspace(5), ptr addrspace(5) %at
  %total = add i32 %sum, %x
  %fewer = sub i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %walk
exit:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %total, ptr addrspace(1) %slot
  ret void
}
