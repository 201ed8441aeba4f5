; A comparison with another user keeps its mask.
; gfx1100 @first count 1: v_cmpx
; gfx1100 @second count 1: v_cmpx
; gfx1100 @joined count 0: v_cmpx
; launch: {"kernel": "first", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "second", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "joined", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
define amdgpu_kernel void @first(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = icmp ult i32 %x, 50
  %b = icmp ugt i32 %y, 20
  %c = and i1 %a, %b
  br i1 %c, label %then, label %end
then:
  store volatile i32 7, ptr addrspace(1) %place
  br label %end
end:
  %p = phi i32 [%x, %entry], [%y, %then]
  %z = select i1 %a, i32 %p, i32 3
  store volatile i32 %z, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @second(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = icmp ult i32 %x, 50
  %b = icmp ugt i32 %y, 20
  %c = and i1 %a, %b
  br i1 %c, label %then, label %end
then:
  store volatile i32 7, ptr addrspace(1) %place
  br label %end
end:
  %p = phi i32 [%x, %entry], [%y, %then]
  %z = select i1 %b, i32 %p, i32 3
  store volatile i32 %z, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @joined(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = icmp ult i32 %x, 50
  %b = icmp ugt i32 %y, 20
  %c = and i1 %a, %b
  br i1 %c, label %then, label %end
then:
  store volatile i32 7, ptr addrspace(1) %place
  br label %end
end:
  %p = phi i32 [%x, %entry], [%y, %then]
  %z = select i1 %c, i32 %p, i32 3
  store volatile i32 %z, ptr addrspace(1) %place
  ret void
}
