; Either promise about the memory allows the instruction.
; has: atomic_or.*atomic_(umax|max_u32).*atomic_sub
; lacks: cmpswap
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
  atomicrmw or ptr addrspace(1) %p, i32 %x monotonic, !amdgpu.no.remote.memory !0
  atomicrmw umax ptr addrspace(1) %p, i32 %x monotonic, !amdgpu.no.fine.grained.memory !0
  atomicrmw sub ptr addrspace(1) %p, i32 %x monotonic, !amdgpu.no.remote.memory !0
  ret void
}
!0 = !{}
