; Version 4 has no hidden arguments for the apertures, so gfx7 reads them from the queue. The
; variable is at address zero of LDS, and its flat address is still not null.
; gfx700 has: user_sgpr_queue_ptr 1
; lacks: hidden_
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}, {"kind": "value", "type": "u32", "data": [1]}], "expect": [[55], null]}
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %which) {
  %slot = alloca i32, addrspace(5)
  %c = icmp ne i32 %which, 0
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %private
  %q = select i1 %c, ptr %private, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store i32 5, ptr %p
  store i32 60, ptr %q
  %x = load i32, ptr addrspace(3) @tile
  %y = load i32, ptr addrspace(5) %slot
  %z = sub i32 %y, %x
  store i32 %z, ptr addrspace(1) %out
  ret void
}
!llvm.module.flags = !{!9}
!9 = !{i32 1, !"amdhsa_code_object_version", i32 400}
