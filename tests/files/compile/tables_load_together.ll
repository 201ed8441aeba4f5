; The address of a second table does not hold its load back behind the use of the first.
; chips: gfx900 gfx1100
; lacks: vmcnt.*global_load
; launch: {"kernel": "k", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0]}], "expect": [[35, 112]]}
@first = addrspace(4) constant [2 x i32] [i32 2, i32 3]
@second = addrspace(4) constant [2 x i32] [i32 5, i32 8]
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(4) @first, i32 %id
  %x = load i32, ptr addrspace(4) %p
  %square = mul i32 %x, %x
  %a = add i32 %square, %x
  %b = add i32 %a, %id
  %c = add i32 %b, 1
  %q = getelementptr i32, ptr addrspace(4) @second, i32 %id
  %y = load i32, ptr addrspace(4) %q
  %r = mul i32 %c, %y
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %place
  ret void
}
