; A barrier alone orders the stores before it, even on chips that may enter one with accesses in
; flight. Each work-item reads what one in another wave wrote to LDS and to global memory.
; launch: {"kernel": "k", "grid": [65, 1, 1], "workgroup": [65, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0]}],
;   "expect": [[65, 1]]}
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global i32 poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  %is.last = icmp eq i32 %id, 64
  br i1 %is.last, label %write, label %meet
write:
  store i32 %id, ptr addrspace(3) @tile
  store i32 1, ptr addrspace(1) %second
  br label %meet
meet:
  call void @llvm.amdgcn.s.barrier()
  %is.first = icmp eq i32 %id, 0
  br i1 %is.first, label %read, label %end
read:
  %a = load i32, ptr addrspace(3) @tile
  %b = load volatile i32, ptr addrspace(1) %second
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
