; Dot products extend their lanes as their names say, and saturate only the whole sum.
; chips: gfx90a gfx1030 gfx1100 gfx1201
; gfx1100 has: v_dot4_i32_iu8 [^\n]* neg_lo:\[1,1,0\]
; launch: {"kernel": "integers", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "i32", "data": [0, 0, 0, 0, 0, 0]},
;   {"kind": "value", "type": "u32", "data": [2164227843]},
;   {"kind": "value", "type": "u32", "data": [50233605]}],
;   "expect": [[-16361, 81431, -32, 528, -2147483648, -1], null, null]}
; launch: {"kernel": "halves", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "f32", "data": [0, 0]},
;   {"kind": "value", "type": "f16", "data": [1.5, -2]},
;   {"kind": "value", "type": "f16", "data": [4, 0.25]}],
;   "expect": [[15.5, 1], null, null]}

define amdgpu_kernel void @integers(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %r0 = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 7, i1 false)
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %r0, ptr addrspace(1) %p0, align 4
  %r1 = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 7, i1 false)
  %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %r1, ptr addrspace(1) %p1, align 4
  %r2 = call i32 @llvm.amdgcn.sdot8(i32 %a, i32 %b, i32 7, i1 false)
  %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %r2, ptr addrspace(1) %p2, align 4
  %r3 = call i32 @llvm.amdgcn.udot8(i32 %a, i32 %b, i32 7, i1 false)
  %p3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %r3, ptr addrspace(1) %p3, align 4
  %r4 = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 -2147483000, i1 true)
  %p4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %r4, ptr addrspace(1) %p4, align 4
  %r5 = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 -100, i1 true)
  %p5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store i32 %r5, ptr addrspace(1) %p5, align 4
  ret void
}

define amdgpu_kernel void @halves(ptr addrspace(1) %out, <2 x half> %a, <2 x half> %b) {
  %r0 = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> %b, float 10.0, i1 false)
  %p0 = getelementptr float, ptr addrspace(1) %out, i32 0
  store float %r0, ptr addrspace(1) %p0, align 4
  %r1 = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> %b, float 10.0, i1 true)
  %p1 = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %r1, ptr addrspace(1) %p1, align 4
  ret void
}
