; The launch's dynamic LDS follows the variables, and a local argument follows that. All names for
; it are one memory. The kernel stores the size, two addresses and a value read by another name.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "dynamic_lds": 20, "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]}, {"kind": "local", "bytes": 8}], "expect": [[32, 8, 32, 77], null]}
target triple = "amdgcn-amd-amdhsa"
@fixed = internal addrspace(3) global [3 x i8] poison
@words = external addrspace(3) global [0 x i32], align 4
@longs = external addrspace(3) global [0 x i64], align 8
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %extra) {
  store volatile i8 1, ptr addrspace(3) @fixed
  store i64 u0x4d00000000, ptr addrspace(3) getelementptr inbounds (i64, ptr addrspace(3) @longs, i32 1)
  store i32 0, ptr addrspace(3) %extra
  %flat = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @words to ptr), i64 3
  %x = load i32, ptr %flat
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %h, i64 120
  %size = load i32, ptr addrspace(4) %at
  %e = ptrtoint ptr addrspace(3) %extra to i32
  %a = insertelement <4 x i32> poison, i32 %size, i32 0
  %b = insertelement <4 x i32> %a, i32 ptrtoint (ptr addrspace(3) @words to i32), i32 1
  %c = insertelement <4 x i32> %b, i32 %e, i32 2
  %d = insertelement <4 x i32> %c, i32 %x, i32 3
  store <4 x i32> %d, ptr addrspace(1) %out, align 4
  ret void
}
