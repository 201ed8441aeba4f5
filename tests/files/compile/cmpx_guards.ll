; Comparisons that only guard a block set exec themselves.
; @last count 2: v_cmpx
; @last count 0: saveexec
; @last count 0: s_mov_b64
; @followed count 2: v_cmpx
; @followed count 0: saveexec
; launch: {"kernel": "last", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "followed", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
define amdgpu_kernel void @last(ptr addrspace(1) %data) {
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
  ret void
}

define amdgpu_kernel void @followed(ptr addrspace(1) %data) {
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
  store volatile i32 %y, ptr addrspace(1) %place
  ret void
}
