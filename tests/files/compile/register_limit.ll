; Forty values are live at once, and the kernel may use 24 VGPRs.
; has: next_free_vgpr (2[0-4]|1\d)\n
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39]}], "expect": [[39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-num-vgpr"="24" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <40 x i32>, ptr addrspace(1) %p, i32 %i
  %x = load volatile <40 x i32>, ptr addrspace(1) %own, align 4
  %y = shufflevector <40 x i32> %x, <40 x i32> poison, <40 x i32> <i32 39, i32 38, i32 37, i32 36, i32 35, i32 34, i32 33, i32 32, i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  store volatile <40 x i32> %y, ptr addrspace(1) %own, align 4
  ret void
}
