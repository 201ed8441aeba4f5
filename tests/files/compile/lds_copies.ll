; Loads that go straight to LDS are complete before LDS is read. A narrow one fills a dword, one beyond a
; buffer gives zeros, and the constant offset moves both addresses. A plain load shares one address.
; chips: gfx900 gfx90a gfx942 gfx950 gfx1030
; has: buffer_load_dword v\d+, s\[\d+:\d+\], 0 offen lds
; has: global_load_(lds_ubyte|ubyte .* lds)
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [513, 1027, 5, 6, 0, 0, 0, 0, 0, 0, 0, 0]}],
;   "expect": [[513, 1027, 5, 6, 5, 3, 1027, 5, 0, 5, 513, 0]]}
@tile = internal addrspace(3) global [16 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bytes = shl nuw i32 %id, 2
  %further = add nuw i32 %bytes, 8
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 12, i32 822243328)
  %plain = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %further, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 4, i32 %further, i32 0, i32 0, i32 0)
  %own = getelementptr i8, ptr addrspace(1) %data, i32 %bytes
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 4), i32 1, i32 4, i32 0)
  %other = xor i32 %bytes, 4
  %far = getelementptr i8, ptr addrspace(1) %data, i32 %other
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %far, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 16), i32 2, i32 0, i32 0)
  %first = getelementptr i8, ptr addrspace(3) @tile, i32 %bytes
  %second = getelementptr i8, ptr addrspace(3) %first, i32 8
  %third = getelementptr i8, ptr addrspace(3) %first, i32 16
  %a = load i32, ptr addrspace(3) %first
  %b = load i32, ptr addrspace(3) %second
  %c = load i32, ptr addrspace(3) %third
  %one = insertelement <4 x i32> poison, i32 %a, i32 0
  %two = insertelement <4 x i32> %one, i32 %b, i32 1
  %three = insertelement <4 x i32> %two, i32 %c, i32 2
  %all = insertelement <4 x i32> %three, i32 %plain, i32 3
  %place = getelementptr [1 x <4 x i32>], ptr addrspace(1) %data, i32 1, i32 %id
  store <4 x i32> %all, ptr addrspace(1) %place
  ret void
}
