; `v_writelane_b32` ignores `exec`. Lane 0 skips the block that writes lane 0, and must keep the
; value that it carries past that block. Lane 2 runs the block, and is written.
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]}],
;   "expect": [[100, 101, 7, 103]]}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = add i32 %t, 100
  %skips = icmp eq i32 %t, 0
  br i1 %skips, label %join, label %write
write:
  %first = call i32 @llvm.amdgcn.writelane.i32(i32 5, i32 0, i32 %x)
  %second = call i32 @llvm.amdgcn.writelane.i32(i32 7, i32 2, i32 %first)
  br label %join
join:
  %y = phi i32 [ %x, %entry ], [ %second, %write ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %slot
  ret void
}
