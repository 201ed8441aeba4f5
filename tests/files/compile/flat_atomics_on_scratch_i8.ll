; Atomics reach scratch memory through a flat pointer, also if only some lanes point there.
; launch: {"kernel": "near", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u8", "data": [7, 8, 9, 10]},
;            {"kind": "buffer", "type": "u8", "data": [3, 4, 5, 6]}]}
; launch: {"kernel": "either", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u8", "data": [7, 8, 9, 10]},
;            {"kind": "buffer", "type": "u8", "data": [3, 4, 5, 6]}]}
define amdgpu_kernel void @near(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i8, ptr addrspace(1) %b, i32 %id
  %x = load i8, ptr addrspace(1) %p
  %y = load i8, ptr addrspace(1) %q
  %slot = alloca i8, addrspace(5)
  store i8 %x, ptr addrspace(5) %slot
  %near = addrspacecast ptr addrspace(5) %slot to ptr
  %sum = atomicrmw add ptr %near, i8 %y monotonic
  %not = atomicrmw nand ptr %near, i8 %sum monotonic
  %last = load i8, ptr %near
  %r = add i8 %last, %not
  store i8 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @either(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i8, ptr addrspace(1) %b, i32 %id
  %x = load i8, ptr addrspace(1) %p
  %y = load i8, ptr addrspace(1) %q
  %slot = alloca i8, addrspace(5)
  store i8 %x, ptr addrspace(5) %slot
  %near = addrspacecast ptr addrspace(5) %slot to ptr
  %far = addrspacecast ptr addrspace(1) %q to ptr
  %is_far = trunc i32 %id to i1
  %either = select i1 %is_far, ptr %far, ptr %near
  %sum = atomicrmw add ptr %either, i8 %y monotonic
  %not = atomicrmw nand ptr %either, i8 %sum monotonic
  %last = load i8, ptr %either
  %r = add i8 %last, %not
  store i8 %r, ptr addrspace(1) %p
  ret void
}
