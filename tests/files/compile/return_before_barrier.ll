; Lanes that return before a barrier store first.
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]}],
;   "expect": [[7]]}
@lds = addrspace(3) global [2 x i32] undef

define amdgpu_kernel void @f(ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  %stays = icmp eq i32 %id, 0
  br i1 %stays, label %wait, label %leave
leave:
  store i32 7, ptr addrspace(3) %p
  ret void
wait:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %q = getelementptr i32, ptr addrspace(3) %p, i32 1
  %x = load i32, ptr addrspace(3) %q
  store i32 %x, ptr addrspace(1) %a
  ret void
}
