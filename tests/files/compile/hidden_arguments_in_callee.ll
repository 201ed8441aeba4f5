; A callee's use counts, and so does reading on from the explicit arguments.
; has: \.name: !str "k".*hidden_heap_v1.*\.name: !str "past".*hidden_block_count_x
; launch: {"kernel": "k", "grid": [6, 1, 1], "workgroup": [2, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}], "expect": [[3]]}
target triple = "amdgcn-amd-amdhsa"
define internal i32 @groups() {
  %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %v = load i32, ptr addrspace(4) %h
  ret i32 %v
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %v = call i32 @groups()
  store i32 %v, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @past(ptr addrspace(1) %out) {
  %all = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %h = getelementptr i8, ptr addrspace(4) %all, i64 8
  %v = load i32, ptr addrspace(4) %h
  store i32 %v, ptr addrspace(1) %out
  ret void
}
