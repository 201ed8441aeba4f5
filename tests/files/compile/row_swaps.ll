; gfx950 swaps the upper rows of one register with the lower rows of another, and rounds `bfloat`s and
; scaled 8-bit floats in pairs.
; chips: gfx950
; @bfloats count 1: v_cvt_pk_bf16_f32
; launch: {"kernel": "swap", "grid": [64, 1, 1], "workgroup": [64, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": {"count": 64}}],
;   "expect": [[32, 1033, 2034, 3035, 4036, 5037, 6038, 7039, 8040, 9041, 10042, 11043, 12044,
;     13045, 14046, 15047, 16048, 17049, 18050, 19051, 20052, 21053, 22054, 23055, 24056, 25057,
;     26058, 27059, 28060, 29061, 30062, 31063, 100132, 101133, 102134, 103135, 104136, 105137,
;     106138, 107139, 108140, 109141, 110142, 111143, 112144, 113145, 114146, 115147, 116148,
;     117149, 118150, 119151, 120152, 121153, 122154, 123155, 124156, 125157, 126158, 127159,
;     128160, 129161, 130162, 131163]]}
; launch: {"kernel": "bfloats", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "bf16", "data": [0, 0]},
;   {"kind": "value", "type": "f32", "data": [257, 259]}],
;   "expect": [[256, 260], null]}
; launch: {"kernel": "scaled", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "f32", "data": [0, 0]},
;   {"kind": "value", "type": "f32", "data": [13, -1000]}],
;   "expect": [[12, -1024], null]}

define amdgpu_kernel void @swap(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = add i32 %id, 100
  %pair = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %id, i32 %other, i1 false, i1 false)
  %first = extractvalue { i32, i32 } %pair, 0
  %second = extractvalue { i32, i32 } %pair, 1
  %scaled = mul i32 %first, 1000
  %r = add i32 %scaled, %second
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @bfloats(ptr addrspace(1) %out, <2 x float> %v) {
  %r = fptrunc <2 x float> %v to <2 x bfloat>
  store <2 x bfloat> %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @scaled(ptr addrspace(1) %out, <2 x float> %v) {
  %x = extractelement <2 x float> %v, i32 0
  %y = extractelement <2 x float> %v, i32 1
  %bytes = call <2 x i16> @llvm.amdgcn.cvt.scalef32.pk.bf8.f32(<2 x i16> zeroinitializer, float %x, float %y, float 4.0, i1 true)
  %word = bitcast <2 x i16> %bytes to i32
  %r = call <2 x float> @llvm.amdgcn.cvt.scalef32.pk.f32.bf8(i32 %word, float 4.0, i1 true)
  store <2 x float> %r, ptr addrspace(1) %out
  ret void
}
