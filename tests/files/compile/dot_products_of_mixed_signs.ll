; From gfx11 on each factor has a sign of its own, and there are products of `bfloat`s.
; chips: gfx1100 gfx1201
; launch: {"kernel": "integers", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "i32", "data": [0, 0]},
;   {"kind": "value", "type": "u32", "data": [2164227843]},
;   {"kind": "value", "type": "u32", "data": [50233605]}],
;   "expect": [[15895, -64], null, null]}
; launch: {"kernel": "bfloats", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "f32", "data": [0]},
;   {"kind": "value", "type": "bf16", "data": [1.5, -2]},
;   {"kind": "value", "type": "bf16", "data": [4, 0.25]}],
;   "expect": [[15.5], null, null]}

define amdgpu_kernel void @integers(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %r0 = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %a, i1 false, i32 %b, i32 7, i1 false)
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %r0, ptr addrspace(1) %p0, align 4
  %r1 = call i32 @llvm.amdgcn.sudot8(i1 false, i32 %a, i1 true, i32 %b, i32 7, i1 true)
  %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %r1, ptr addrspace(1) %p1, align 4
  ret void
}

define amdgpu_kernel void @bfloats(ptr addrspace(1) %out, <2 x bfloat> %a, <2 x bfloat> %b) {
  %r0 = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> %a, <2 x bfloat> %b, float 10.0, i1 false)
  %p0 = getelementptr float, ptr addrspace(1) %out, i32 0
  store float %r0, ptr addrspace(1) %p0, align 4
  ret void
}
