; A callable function has no descriptor, so the simulator reads it with the wave size of the kernel.
; run: compile --mattr=+wavefrontsize64
; chips: gfx1030 gfx1100
; launch: {"kernel": "k", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0]}],
;   "expect": [[7, 9]]}
define i32 @choose(i32 %x) {
  %is_zero = icmp eq i32 %x, 0
  %y = select i1 %is_zero, i32 7, i32 9
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @choose(i32 %t)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %slot
  ret void
}
