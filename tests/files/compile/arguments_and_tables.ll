; Arguments and constant tables are read from their places.
; launch: {"kernel": "f", "grid": [3, 1, 1], "workgroup": [3, 1, 1],
;   "args": [{"kind": "value", "type": "i8", "data": [-3]},
;            {"kind": "value", "type": "u16", "data": [10, 20, 30, 0]},
;            {"kind": "value", "type": "u64", "data": [1, 4294969088]},
;            {"kind": "buffer", "type": "u16", "data": [0, 0, 0]}]}
@table = addrspace(4) constant [4 x i16] [i16 1, i16 2, i16 4, i16 8]

define amdgpu_kernel void @f(i8 %byte, <3 x i16> %v, {i8, i64} %s, ptr addrspace(1) %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [4 x i16], ptr addrspace(4) @table, i32 0, i32 %id
  %entry = load i16, ptr addrspace(4) %p
  %lane = extractelement <3 x i16> %v, i32 %id
  %field = extractvalue {i8, i64} %s, 1
  %small = trunc i64 %field to i16
  %wide = sext i8 %byte to i16
  %t = add i16 %entry, %lane
  %u = xor i16 %t, %small
  %r = sub i16 %u, %wide
  %q = getelementptr i16, ptr addrspace(1) %a, i32 %id
  store i16 %r, ptr addrspace(1) %q
  ret void
}
