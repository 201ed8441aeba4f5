; An address that grows evenly gets a counter of its own, so the loop multiplies nothing.
; gfx900 gfx1100 lacks: \n(\.Lk\.\d+):[^:]*v_(mul|mad)[^:]*s_cbranch_scc\d \1
; has: loop at label \d+: \d+ instructions, about \d+ cycles
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 64, "first": 1, "step": 1}},
;   {"kind": "value", "type": "u32", "data": [5]}, {"kind": "value", "type": "u32", "data": [3]}]}
define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %stride, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %row = mul nsw i32 %i, %stride
  %index = add nsw i32 %row, %id
  %place = getelementptr inbounds i32, ptr addrspace(1) %data, i32 %index
  %x = load i32, ptr addrspace(1) %place
  %more = add i32 %sum, %x
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  %out = getelementptr i32, ptr addrspace(1) %data, i32 %id
  store i32 %more, ptr addrspace(1) %out
  ret void
}
