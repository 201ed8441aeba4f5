; Diamonds on one condition merge, unless the second needs what lies between them.
; @same count 1: saveexec
; @same count 1: v_mul_lo
; @chained count 1: saveexec
; @chained count 2: v_mul_lo
; @apart count 2: saveexec
; launch: {"kernel": "same", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "chained", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "apart", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
define amdgpu_kernel void @same(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %c = icmp ult i32 %x, 50
  br i1 %c, label %a1, label %b1
a1:
  %p1 = mul i32 %y, %x
  br label %j1
b1:
  %q1 = udiv i32 %y, 7
  br label %j1
j1:
  %first = phi i32 [%p1, %a1], [%q1, %b1]
  store volatile i32 %first, ptr addrspace(1) %place
  %between = load volatile i32, ptr addrspace(1) %place
  br i1 %c, label %a2, label %b2
a2:
  %p2 = mul i32 %y, %x
  br label %j2
b2:
  %q2 = xor i32 %first, 5
  br label %j2
j2:
  %second = phi i32 [%q2, %b2], [%p2, %a2]
  store volatile i32 %second, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @chained(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %c = icmp ult i32 %x, 50
  br i1 %c, label %a1, label %b1
a1:
  %p1 = mul i32 %y, %x
  br label %j1
b1:
  %q1 = udiv i32 %y, 7
  br label %j1
j1:
  %first = phi i32 [%p1, %a1], [%q1, %b1]
  store volatile i32 %first, ptr addrspace(1) %place
  %between = load volatile i32, ptr addrspace(1) %place
  br i1 %c, label %a2, label %b2
a2:
  %p2 = mul i32 %y, %first
  br label %j2
b2:
  %q2 = xor i32 %first, 5
  br label %j2
j2:
  %second = phi i32 [%q2, %b2], [%p2, %a2]
  store volatile i32 %second, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @apart(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %c = icmp ult i32 %x, 50
  br i1 %c, label %a1, label %b1
a1:
  %p1 = mul i32 %y, %x
  br label %j1
b1:
  %q1 = udiv i32 %y, 7
  br label %j1
j1:
  %first = phi i32 [%p1, %a1], [%q1, %b1]
  store volatile i32 %first, ptr addrspace(1) %place
  %between = load volatile i32, ptr addrspace(1) %place
  br i1 %c, label %a2, label %b2
a2:
  %p2 = mul i32 %y, %between
  br label %j2
b2:
  %q2 = xor i32 %first, 5
  br label %j2
j2:
  %second = phi i32 [%q2, %b2], [%p2, %a2]
  store volatile i32 %second, ptr addrspace(1) %place
  ret void
}
