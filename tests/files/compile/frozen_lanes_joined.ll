; Frozen lanes that are joined again stay frozen. Whatever value they get, it is not greater than
; the greatest.
; launch: {"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [2147483647]},
;            {"kind": "buffer", "type": "u32", "data": [9]}],
;   "expect": [null, [0]]}
define amdgpu_kernel void @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %b, i32 %id
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %sum = add nsw i32 %x, 1
  %lanes = bitcast i32 %sum to <2 x i16>
  %frozen = freeze <2 x i16> %lanes
  %r = bitcast <2 x i16> %frozen to i32
  %grew = icmp sgt i32 %r, %x
  %answer = zext i1 %grew to i32
  store i32 %answer, ptr addrspace(1) %q
  store i32 %r, ptr addrspace(1) %p
  ret void
}
