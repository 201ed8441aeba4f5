; Loops as tinygrad writes them are unrolled, so that their loads merge and their sums stay in
; registers. Trips that are left over follow the loop. A counter that wraps is not counted.
; chips: gfx1030
; lacks: buffer_|scratch_
; @short lacks: s_cbranch
; @short count 2: global_load_dwordx4
; @long count 1: s_cbranch
; @long has: global_load_dwordx4.*s_cbranch.*global_load_dwordx3
; @never count 1: global_load_dword v
; @never count 1: s_c?branch
; @twice count 1: global_load_dwordx2
; @fully lacks: s_cbranch
; @wraps count 1: global_load
; launch: {"kernel": "short", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}
; launch: {"kernel": "long", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}
; launch: {"kernel": "never", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}
; launch: {"kernel": "twice", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}
; launch: {"kernel": "downwards", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}
; launch: {"kernel": "wraps", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "buffer", "type": "u32", "data": {"count": 512, "first": 1, "step": 7}}]}

define amdgpu_kernel void @short(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 8
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @long(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 483
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @never(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 8
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test, !llvm.loop !0
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @twice(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 8
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test, !llvm.loop !2
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @fully(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 200
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test, !llvm.loop !4
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @downwards(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i32 [20, %entry], [%next, %body]
  %next = add i32 %i, -3
  %more = icmp sgt i32 %i, 0
  br i1 %more, label %body, label %done
body:
  %index = add nsw i32 %id, %i
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @wraps(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %sum = alloca [1 x i32]
  store i32 0, ptr %sum
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %i = phi i8 [100, %entry], [%next, %body]
  %next = add i8 %i, 40
  %more = icmp ne i8 %i, 4
  br i1 %more, label %body, label %done
body:
  %w = zext i8 %i to i32
  %index = add nsw i32 %id, %w
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %from
  %old = load i32, ptr %sum
  %scaled = mul i32 %old, 3
  %new = xor i32 %scaled, %x
  store i32 %new, ptr %sum
  br label %test
done:
  %all = load i32, ptr %sum
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %to
  ret void
}

!0 = distinct !{!0, !6, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 2}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.full"}
!6 = !{!"llvm.loop.mustprogress"}
