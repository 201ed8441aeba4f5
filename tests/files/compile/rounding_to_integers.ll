; Rounding to an integer breaks ties as its name says. The interpreter lacks these intrinsics.
; gfx700 gfx900 gfx1030 gfx1100 launch: {"kernel": "llround", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "i64", "data": [0, 0, 0, 0]},
;            {"kind": "buffer", "type": "f64", "data": [2.5, -2.5, 3.5, 10000000000.0]}],
;   "expect": [[3, -3, 4, 10000000000], null]}
; gfx700 gfx900 gfx1030 gfx1100 launch: {"kernel": "lrint", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "i64", "data": [0, 0, 0, 0]},
;            {"kind": "buffer", "type": "f64", "data": [2.5, -2.5, 3.5, 10000000000.0]}],
;   "expect": [[2, -2, 4, 10000000000], null]}
define amdgpu_kernel void @llround(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x i64>, ptr addrspace(1) %a, i32 %id
  %q = getelementptr <2 x i64>, ptr addrspace(1) %b, i32 %id
  %x = load <2 x i64>, ptr addrspace(1) %p
  %y = load <2 x i64>, ptr addrspace(1) %q
  %f = bitcast <2 x i64> %y to <2 x double>
  %r = call <2 x i64> @llvm.llround.v2i64.v2f64(<2 x double> %f)
  store <2 x i64> %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @lrint(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x i64>, ptr addrspace(1) %a, i32 %id
  %q = getelementptr <2 x i64>, ptr addrspace(1) %b, i32 %id
  %x = load <2 x i64>, ptr addrspace(1) %p
  %y = load <2 x i64>, ptr addrspace(1) %q
  %f = bitcast <2 x i64> %y to <2 x double>
  %r = call <2 x i64> @llvm.lrint.v2i64.v2f64(<2 x double> %f)
  store <2 x i64> %r, ptr addrspace(1) %p
  ret void
}
