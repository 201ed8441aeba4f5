; A callee reaches its frame through a flat pointer. Only the kernel sets up flat scratch.
; chips: gfx700 gfx900 gfx942 gfx1030 gfx1100
; @outer lacks: s_setreg|flat_scratch
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 2}}], "expect": [[7, 8]]}
define internal void @inner(ptr %place, i32 %x) noinline {
  %sum = add i32 %x, 7
  store i32 %sum, ptr %place
  ret void
}

define internal i32 @outer(i32 %x) noinline {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @inner(ptr %flat, i32 %x)
  %r = load i32, ptr addrspace(5) %slot
  ret i32 %r
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @outer(i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %place
  ret void
}
