; Accesses through a resource read zeros and write nothing beyond its records, dword by dword. They
; stay in order with accesses to the same memory through a pointer. Lanes with different resources are
; served in a loop.
; chips: gfx700 gfx942 gfx1030 gfx1100 gfx1201
; @raw has: offen offset:8
; @raw lacks: s_cbranch
; @records has: idxen offen
; @each_lane has: v_readfirstlane_b32.*buffer_load.*s_cbranch_exec
; launch: {"kernel": "raw", "grid": [3, 1, 1], "workgroup": [3, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [9, 9, 9, 9, 9, 9, 9, 9, 9]},
;   {"kind": "buffer", "type": "u32", "data": [1, 2, 3, 4, 5, 6, 7, 8]}],
;   "expect": [[3, 4, 5, 0, 0, 9, 9, 9, 9], null]}
; launch: {"kernel": "records", "grid": [4, 1, 1], "workgroup": [4, 1, 1], "args": [
;   {"kind": "buffer", "type": "u16", "data": [7, 7, 7, 7, 7, 7, 7, 7]},
;   {"kind": "buffer", "type": "i8", "data": [1, -2, 3, -4, 5, -6, 7, -8]}],
;   "expect": [[7, 65534, 7, 65532, 7, 65530, 7, 0], null]}
; launch: {"kernel": "atomics", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [10, 20, 30, 40, 5, 0]},
;   {"kind": "buffer", "type": "u32", "data": [0, 0]}],
;   "expect": [[13, 20, 77, 40, 5, 0], [40, 0]]}
; launch: {"kernel": "ordered", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [1, 2, 3, 4]}],
;   "expect": [[5, 5, 6, 6]]}
; launch: {"kernel": "each_lane", "grid": [4, 1, 1], "workgroup": [4, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0]},
;   {"kind": "buffer", "type": "u32", "data": [1, 2, 3, 4, 5, 6, 7, 8]}],
;   "expect": [[1, 6, 3, 8], null]}

define amdgpu_kernel void @raw(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 20, i32 822243328)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 20, i32 822243328)
  %offset = shl i32 %id, 3
  %later = add i32 %offset, 8
  %x = call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %from, i32 %later, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v2f32(<2 x float> %x, ptr addrspace(8) %to, i32 %offset, i32 0, i32 2)
  ret void
}

define amdgpu_kernel void @records(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 2, i64 3, i32 285372416)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 4, i64 4, i32 285372416)
  %x = call i8 @llvm.amdgcn.struct.ptr.buffer.load.i8(ptr addrspace(8) %from, i32 %id, i32 0, i32 1, i32 0)
  %wide = sext i8 %x to i16
  %small = icmp slt i8 %x, 1
  %offset = select i1 %small, i32 2, i32 0
  call void @llvm.amdgcn.struct.ptr.buffer.store.i16(i16 %wide, ptr addrspace(8) %to, i32 %id, i32 %offset, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @atomics(ptr addrspace(1) %cells, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %cells, i16 0, i64 16, i32 822243328)
  %step = add i32 %id, 1
  %sum = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 %step, ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  %offset = shl i32 %id, 3
  %place = add i32 %offset, 8
  %pair = call i64 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i64(i64 171798691917, i64 171798691870, ptr addrspace(8) %r, i32 %place, i32 0, i32 0)
  %high = lshr i64 %pair, 32
  %old = trunc i64 %high to i32
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %old, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @ordered(ptr addrspace(1) %p) {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 16, i32 822243328)
  %second = getelementptr i32, ptr addrspace(1) %p, i32 1
  %third = getelementptr i32, ptr addrspace(1) %p, i32 2
  %fourth = getelementptr i32, ptr addrspace(1) %p, i32 3
  store i32 5, ptr addrspace(1) %p
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  store i32 %x, ptr addrspace(1) %second
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 6, ptr addrspace(8) %r, i32 8, i32 0, i32 0)
  %y = load i32, ptr addrspace(1) %third
  store i32 %y, ptr addrspace(1) %fourth
  ret void
}

define amdgpu_kernel void @each_lane(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = and i32 %id, 1
  %base = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %odd
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 16, i32 822243328)
  %offset = shl i32 %id, 2
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %offset, i32 0, i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %to
  ret void
}
