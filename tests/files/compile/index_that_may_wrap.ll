; Sums without `nsw` may wrap, but not in the bits that their variable part leaves zero. So the first two
; elements are one load. The third is beyond those bits.
; chips: gfx900 gfx1100
; @k count 1: global_load_(ushort|u16|d16_b16)
; @k count 1: global_load_(ubyte|u8)
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u8", "data": [1, 2, 4, 8]},
;   {"kind": "value", "type": "i32", "data": [1073741823]}], "expect": [[7, 2, 4, 8], null]}
define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %start) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %half = add i32 %start, %id
  %even = shl i32 %half, 1
  %i = add i32 %even, -2147483646
  %j = add i32 %even, -2147483645
  %k = add i32 %even, -2147483644
  %p = getelementptr i8, ptr addrspace(1) %data, i32 %i
  %q = getelementptr i8, ptr addrspace(1) %data, i32 %j
  %r = getelementptr i8, ptr addrspace(1) %data, i32 %k
  %x = load i8, ptr addrspace(1) %p, align 2
  %y = load i8, ptr addrspace(1) %q
  %z = load i8, ptr addrspace(1) %r
  %both = add i8 %x, %y
  %all = add i8 %both, %z
  store i8 %all, ptr addrspace(1) %data
  ret void
}
