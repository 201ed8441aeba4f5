; The address is inside the array, but with the index -1 the part without the constant is not. So the
; constant may not go into the offset field, although the whole `getelementptr` is `inbounds`.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0]},
;     {"kind": "value", "type": "i32", "data": [-1]},
;     {"kind": "value", "type": "u32", "data": [1]}],
;   "expect": [[7], null, null]}
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [4 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %index, i32 %choice) {
  store i32 7, ptr addrspace(3) @tile
  %which = icmp ne i32 %choice, 0
  %global = addrspacecast ptr addrspace(1) %out to ptr
  %p = select i1 %which, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %global
  %next = add nsw i32 %index, 1
  %a = getelementptr inbounds nuw i32, ptr %p, i32 %next
  %x = load i32, ptr %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}
