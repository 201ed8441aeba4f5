; Atomics that have no instruction still lose no update.
; launch: {"kernel": "f", "grid": [8, 1, 1], "workgroup": [8, 1, 1],
;   "args": [{"kind": "buffer", "type": "u16", "data": [65534, 1, 2, 3]},
;            {"kind": "buffer", "type": "f32", "data": [0]}]}
define amdgpu_kernel void @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %half = lshr i32 %id, 2
  %p = getelementptr i16, ptr addrspace(1) %a, i32 %half
  %step = trunc i32 %id to i16
  %old = atomicrmw add ptr addrspace(1) %p, i16 %step monotonic
  %real = uitofp i32 %id to float
  %sum = atomicrmw fadd ptr addrspace(1) %b, float %real seq_cst
  %q = getelementptr i8, ptr addrspace(1) %a, i32 7
  %wrapped = atomicrmw udec_wrap ptr addrspace(1) %q, i8 4 monotonic
  ret void
}
