; `ds.swizzle` and `permlane` read the lanes that their patterns name. An inactive one gives zero or the old value.
; chips: gfx1030 gfx1100+wavefrontsize64 gfx1201
; launch: {"kernel": "swizzle", "grid": [12, 1, 1], "workgroup": [12, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": {"count": 12}}],
;   "expect": [[304, 205, 106, 7, 700, 601, 502, 403, 1100, 1000, 900, 800]]}
; launch: {"kernel": "rows", "grid": [24, 1, 1], "workgroup": [24, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": {"count": 24}}],
;   "expect": [[77, 77, 77, 77, 77, 77, 77, 77, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11,
;     10, 9, 8]]}
; launch: {"kernel": "exec", "grid": [5, 1, 1], "workgroup": [5, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": {"count": 5}}],
;   "expect": [[0, 10, 0, 10, 0]]}

define amdgpu_kernel void @swizzle(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %swapped = call i32 @llvm.amdgcn.ds.swizzle(i32 %id, i32 4127)
  %reversed = call i32 @llvm.amdgcn.ds.swizzle(i32 %id, i32 32795)
  %scaled = mul i32 %reversed, 100
  %r = add i32 %swapped, %scaled
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @rows(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %moved = call i64 @llvm.amdgcn.permlanex16.i64(i64 77, i64 %wide, i32 -1985229329, i32 19088743, i1 false, i1 false)
  %r = trunc i64 %moved to i32
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @exec(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %read, label %done
read:
  %mask = call i32 @llvm.read_register.i32(metadata !0)
  br label %done
done:
  %r = phi i32 [%mask, %read], [0, %0]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

!0 = !{!"exec_lo"}
