; In memory, the lanes of a vector lie bit after bit, also where they come to more than 128 bits.
; The kernel adds one to each of eight lanes of 33 bits.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [591751049, 11, 4294967292, 21991, 1232, 0, 608, 128, 128]}],
;   "expect": [[591751050, 13, 0, 21992, 1248, 32, 672, 256, 128]]}
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = load <8 x i33>, ptr addrspace(1) %p, align 4
  %y = add <8 x i33> %x, splat (i33 1)
  store <8 x i33> %y, ptr addrspace(1) %p, align 4
  ret void
}
