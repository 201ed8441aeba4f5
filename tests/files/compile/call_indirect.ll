; Lanes call different functions of a table. The callees get the implicit inputs through a function
; that does not read them, and agree with the kernel on where an LDS variable is.
; chips: gfx700 gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1100+wavefrontsize64 gfx1201
; launch: {"kernel": "f", "grid": [3, 4, 1], "workgroup": [3, 2, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 12}}], "expect": [[0, 3, 50, 1, 3, 51, 100, 3, 50, 101, 3, 51]]}
@table = internal addrspace(4) constant [3 x ptr] [ptr @ids, ptr @size, ptr @shared]
@other = internal addrspace(3) global [8 x i32] poison
@cells = internal addrspace(3) global [6 x i32] poison

define internal i32 @ids(i32 %unused) {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %scaled = mul i32 %group, 100
  %r = add i32 %scaled, %y
  ret i32 %r
}

define internal i32 @size(i32 %unused) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i32 12
  %size = load i16, ptr addrspace(4) %field
  %r = zext i16 %size to i32
  ret i32 %r
}

define internal i32 @shared(i32 %index) {
  %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %index
  %r = load i32, ptr addrspace(3) %cell
  ret i32 %r
}

define internal i32 @between(ptr %callee, i32 %index) noinline {
  %r = call i32 %callee(i32 %index)
  ret i32 %r
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %row = mul i32 %y, 3
  %index = add i32 %row, %x
  %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %index
  %value = add i32 %y, 50
  store i32 %value, ptr addrspace(3) %cell
  %spare = getelementptr i32, ptr addrspace(3) @other, i32 %index
  store volatile i32 -1, ptr addrspace(3) %spare
  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %x
  %callee = load ptr, ptr addrspace(4) %entry
  %r = call i32 @between(ptr %callee, i32 %index)
  %start = mul i32 %group, 6
  %at = add i32 %start, %index
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %at
  store i32 %r, ptr addrspace(1) %place
  ret void
}
