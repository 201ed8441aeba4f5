; A register is not filled with what it holds. The three zeros serve both stores.
; chips: gfx900 gfx1100
; @f count 3: v_(dual_)?mov_b32
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = mul i32 %id, 9
  %a.all = insertelement <4 x i32> zeroinitializer, i32 %a, i32 0
  store volatile <4 x i32> %a.all, ptr addrspace(1) %place, align 16
  %b = mul i32 %id, 11
  %b.all = insertelement <4 x i32> zeroinitializer, i32 %b, i32 0
  store volatile <4 x i32> %b.all, ptr addrspace(1) %place, align 16
  store volatile i32 %id, ptr addrspace(1) %place
  ret void
}
