; LDS accesses are as wide as their addresses show them to be aligned.
; @aligned count 1: _b128
; @by_dword count 0: _b128
; gfx900 @by_byte count 4: ds_write_b32
; gfx900 @by_byte count 0: ds_write2
; launch: {"kernel": "aligned", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "by_dword", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
; launch: {"kernel": "by_byte", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 512, "step": 61, "modulo": 97}}]}
@shared = internal addrspace(3) global [256 x i32] undef, align 4

define amdgpu_kernel void @aligned(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %inside = icmp ult i32 %id, 63
  br i1 %inside, label %then, label %end
then:
  %row = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 %id
  %at0 = getelementptr i8, ptr addrspace(3) %row, i32 0
  %v0 = add i32 %x, 0
  store i32 %v0, ptr addrspace(3) %at0, align 4
  %at1 = getelementptr i8, ptr addrspace(3) %row, i32 4
  %v1 = add i32 %x, 1
  store i32 %v1, ptr addrspace(3) %at1, align 4
  %at2 = getelementptr i8, ptr addrspace(3) %row, i32 8
  %v2 = add i32 %x, 2
  store i32 %v2, ptr addrspace(3) %at2, align 4
  %at3 = getelementptr i8, ptr addrspace(3) %row, i32 12
  %v3 = add i32 %x, 3
  store i32 %v3, ptr addrspace(3) %at3, align 4
  %back = load volatile i32, ptr addrspace(3) %at3, align 4
  store i32 %back, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

define amdgpu_kernel void @by_dword(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %inside = icmp ult i32 %id, 63
  br i1 %inside, label %then, label %end
then:
  %row = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 %id
  %at0 = getelementptr i8, ptr addrspace(3) %row, i32 4
  %v0 = add i32 %x, 0
  store i32 %v0, ptr addrspace(3) %at0, align 4
  %at1 = getelementptr i8, ptr addrspace(3) %row, i32 8
  %v1 = add i32 %x, 1
  store i32 %v1, ptr addrspace(3) %at1, align 4
  %at2 = getelementptr i8, ptr addrspace(3) %row, i32 12
  %v2 = add i32 %x, 2
  store i32 %v2, ptr addrspace(3) %at2, align 4
  %at3 = getelementptr i8, ptr addrspace(3) %row, i32 16
  %v3 = add i32 %x, 3
  store i32 %v3, ptr addrspace(3) %at3, align 4
  %back = load volatile i32, ptr addrspace(3) %at3, align 4
  store i32 %back, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

define amdgpu_kernel void @by_byte(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %both = load <2 x i32>, ptr addrspace(1) %place, align 16
  %x = extractelement <2 x i32> %both, i32 0
  %y = extractelement <2 x i32> %both, i32 1
  %inside = icmp ult i32 %id, 63
  br i1 %inside, label %then, label %end
then:
  %row = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 %id
  %at0 = getelementptr i8, ptr addrspace(3) %row, i32 1
  %v0 = add i32 %x, 0
  store i32 %v0, ptr addrspace(3) %at0, align 1
  %at1 = getelementptr i8, ptr addrspace(3) %row, i32 5
  %v1 = add i32 %x, 1
  store i32 %v1, ptr addrspace(3) %at1, align 1
  %at2 = getelementptr i8, ptr addrspace(3) %row, i32 9
  %v2 = add i32 %x, 2
  store i32 %v2, ptr addrspace(3) %at2, align 1
  %at3 = getelementptr i8, ptr addrspace(3) %row, i32 13
  %v3 = add i32 %x, 3
  store i32 %v3, ptr addrspace(3) %at3, align 1
  %back = load volatile i32, ptr addrspace(3) %at3, align 1
  store i32 %back, ptr addrspace(1) %place
  br label %end
end:
  ret void
}
