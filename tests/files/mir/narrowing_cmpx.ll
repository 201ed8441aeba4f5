; A comparison that only narrows exec does that itself.
; run: compile --stop-after redundant-copies
; chips: gfx900
; lacks: v_cmpx
; has: saveexec
; run: compile --stop-after narrowing
; chips: gfx900
; has: v_cmpx
; lacks: saveexec
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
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
