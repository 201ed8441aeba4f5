; A wait for a mark leaves the later loads to LDS in flight. The loads from there transpose.
; chips: gfx950
; has: s_waitcnt vmcnt\(1\)\s+ds_read_b64_tr_b16
; has: s_waitcnt vmcnt\(0\)\s+ds_read_b64_tr_b8
; launch: {"kernel": "f", "grid": [64, 1, 1], "workgroup": [64, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 256, "first": 77, "step": 2654435761, "modulo": 4294967291}}]}
@tile = internal addrspace(3) global [512 x i32] poison, align 16

define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bytes = shl i32 %id, 4
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 1000, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.load.async.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 16, i32 %bytes, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.asyncmark()
  %own = getelementptr i8, ptr addrspace(1) %data, i32 %bytes
  call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %own, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 1024), i32 16, i32 0, i32 0)
  call void @llvm.amdgcn.asyncmark()
  %first = getelementptr i8, ptr addrspace(3) @tile, i32 %bytes
  %second = getelementptr i8, ptr addrspace(3) %first, i32 1032
  call void @llvm.amdgcn.wait.asyncmark(i16 1)
  %halves = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64.v4i16(ptr addrspace(3) %first)
  call void @llvm.amdgcn.wait.asyncmark(i16 0)
  %small = call <2 x i32> @llvm.amdgcn.ds.read.tr8.b64.v2i32(ptr addrspace(3) %second)
  store <4 x i16> %halves, ptr addrspace(1) %own
  %next = getelementptr i8, ptr addrspace(1) %own, i32 8
  store <2 x i32> %small, ptr addrspace(1) %next
  ret void
}
