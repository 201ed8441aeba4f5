; Memory that may lie across PCIe gets only additions, exchanges and compare-and-swap, at any scope
; and through flat pointers too. LDS keeps its instructions.
; has: atomic_cmpswap
; has: ds_or_b32
; lacks: atomic_(sub|and|or|xor|[su]?min|[su]?max|inc|dec)
; launch: {"kernel": "k", "grid": [4, 1, 1], "workgroup": [4, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [100, 255, 0, 0, 5, 5, 0, 9, 3]}, {"kind": "buffer", "type": "u64", "data": [100, 0]}], "expect": [[94, 252, 3, 0, 0, 5, 4, 5, 3], [94, 3]]}
target triple = "amdgcn-amd-amdhsa"
@flags = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr %q) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %i to i64
  %not = xor i32 %i, -1
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %p, i32 2
  %p3 = getelementptr i32, ptr addrspace(1) %p, i32 3
  %p4 = getelementptr i32, ptr addrspace(1) %p, i32 4
  %p5 = getelementptr i32, ptr addrspace(1) %p, i32 5
  %p6 = getelementptr i32, ptr addrspace(1) %p, i32 6
  %p7 = getelementptr i32, ptr addrspace(1) %p, i32 7
  %p8 = getelementptr i32, ptr addrspace(1) %p, i32 8
  %q1 = getelementptr i64, ptr %q, i32 1
  atomicrmw sub ptr addrspace(1) %p, i32 %i seq_cst
  atomicrmw and ptr addrspace(1) %p1, i32 %not syncscope("one-as") monotonic
  atomicrmw or ptr addrspace(1) %p2, i32 %i syncscope("agent") monotonic
  atomicrmw xor ptr addrspace(1) %p3, i32 %i syncscope("workgroup") monotonic
  atomicrmw min ptr addrspace(1) %p4, i32 %i monotonic
  atomicrmw max ptr addrspace(1) %p5, i32 %i monotonic
  atomicrmw uinc_wrap ptr addrspace(1) %p6, i32 9 monotonic
  atomicrmw udec_wrap ptr addrspace(1) %p7, i32 10 monotonic
  atomicrmw or ptr addrspace(1) %p8, i32 0 monotonic
  atomicrmw sub ptr %q, i64 %wide monotonic
  atomicrmw umax ptr %q1, i64 %wide monotonic
  store i32 0, ptr addrspace(3) @flags
  atomicrmw or ptr addrspace(3) @flags, i32 %i monotonic
  ret void
}
