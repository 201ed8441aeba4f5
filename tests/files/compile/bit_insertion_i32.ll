; A majority and a bitwise choice use one bit insertion for each dword.
; @majority_xor count 1: v_bfi_b32
; @majority_or count 1: v_bfi_b32
; @choice count 1: v_bfi_b32
; launch: {"kernel": "majority_xor", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "majority_or", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "choice", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
define amdgpu_kernel void @majority_xor(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = load volatile i32, ptr addrspace(1) %place
  %b = add i32 %a, 12345
  %c = sub i32 99, %a
  %d = xor i32 %a, %b
  %e = and i32 %d, %c
  %f = and i32 %a, %b
  %r = or i32 %e, %f
  %s = add i32 %r, %a
  store i32 %s, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @majority_or(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = load volatile i32, ptr addrspace(1) %place
  %b = add i32 %a, 12345
  %c = sub i32 99, %a
  %d = or i32 %a, %b
  %e = and i32 %d, %c
  %f = and i32 %a, %b
  %r = or i32 %e, %f
  %s = add i32 %r, %a
  store i32 %s, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @choice(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %a = load volatile i32, ptr addrspace(1) %place
  %b = add i32 %a, 12345
  %c = sub i32 99, %a
  %d = xor i32 %a, %b
  %e = and i32 %d, %c
  %r = xor i32 %e, %b
  %s = add i32 %r, %a
  store i32 %s, ptr addrspace(1) %place
  ret void
}
