; A flat pointer steps below an LDS array without inbounds, then back in with a constant nuw offset.
; The load must reach LDS: each lane reads 100 + its id.
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]},
;     {"kind": "value", "type": "i64", "data": [-64]},
;     {"kind": "value", "type": "u32", "data": [1]}],
;   "expect": [[100, 101, 102, 103], null, null]}
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [4 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %back, i32 %which)  {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %l = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %v = add i32 %t, 100
  store i32 %v, ptr addrspace(3) %l
  %c = icmp ne i32 %which, 0
  %g = addrspacecast ptr addrspace(1) %out to ptr
  %lf = addrspacecast ptr addrspace(3) %l to ptr
  %p = select i1 %c, ptr %lf, ptr %g
  %below = getelementptr  i8, ptr %p, i64 %back
  %in = getelementptr nuw i8, ptr %below, i64 64
  %x = load i32, ptr %in
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %slot
  ret void
}
