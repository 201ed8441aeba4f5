; Loads merge across index sums that cannot wrap.
; gfx900 @f has: global_load_dwordx2
; gfx900 @may_wrap lacks: global_load_dwordx2
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 140, "step": 61, "modulo": 97}},
;            {"kind": "value", "type": "u32", "data": [3]}]}
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %u) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add nsw i32 %id, %u
  %next = add nsw i32 %id, 1
  %j = add nsw i32 %next, %u
  %pi = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %a = load i32, ptr addrspace(1) %pi
  %pj = getelementptr i32, ptr addrspace(1) %p, i32 %j
  %b = load i32, ptr addrspace(1) %pj
  %out = getelementptr i32, ptr addrspace(1) %pi, i32 70
  %sum = sub i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @may_wrap(ptr addrspace(1) %p, i32 %u) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add i32 %id, %u
  %next = add i32 %id, 1
  %j = add i32 %next, %u
  %pi = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %a = load i32, ptr addrspace(1) %pi
  %pj = getelementptr i32, ptr addrspace(1) %p, i32 %j
  %b = load i32, ptr addrspace(1) %pj
  %out = getelementptr i32, ptr addrspace(1) %pi, i32 70
  %sum = sub i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
