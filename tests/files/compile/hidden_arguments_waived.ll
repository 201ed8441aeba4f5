; A service that an attribute waives is not asked for: host calls need PCIe atomics, for one.
; has: hidden_block_count_x.*hidden_default_queue
; lacks: hidden_(hostcall|heap|multigrid|printf|dynamic_lds|queue_ptr)
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-no-hostcall-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h, align 8
  store i32 %v, ptr addrspace(1) %out
  ret void
}
