; A is a matrix that moves each row of B up by one, and the product is added to itself. B and the
; result are stored by columns. The chain of two needs no copy, and starts from a constant zero.
; run: compile
; chips: gfx1201
; has: v_wmma_f32_16x16x16_f16 (v\[\d+:\d+\]), [^\n]*, 0\n.*v_wmma_f32_16x16x16_f16 \1, [^\n]*, \1\n
; launch: {"kernel": "shift", "grid": [32, 1, 1], "workgroup": [32, 1, 1], "args": [
;   {"kind": "buffer", "type": "f16", "data": {"count": 256, "step": 1}},
;   {"kind": "buffer", "type": "f32", "data": {"count": 256}}], "expect": [null, [
;   2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 0,
;   34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62, 32,
;   66, 68, 70, 72, 74, 76, 78, 80, 82, 84, 86, 88, 90, 92, 94, 64,
;   98, 100, 102, 104, 106, 108, 110, 112, 114, 116, 118, 120, 122, 124, 126, 96,
;   130, 132, 134, 136, 138, 140, 142, 144, 146, 148, 150, 152, 154, 156, 158, 128,
;   162, 164, 166, 168, 170, 172, 174, 176, 178, 180, 182, 184, 186, 188, 190, 160,
;   194, 196, 198, 200, 202, 204, 206, 208, 210, 212, 214, 216, 218, 220, 222, 192,
;   226, 228, 230, 232, 234, 236, 238, 240, 242, 244, 246, 248, 250, 252, 254, 224,
;   258, 260, 262, 264, 266, 268, 270, 272, 274, 276, 278, 280, 282, 284, 286, 256,
;   290, 292, 294, 296, 298, 300, 302, 304, 306, 308, 310, 312, 314, 316, 318, 288,
;   322, 324, 326, 328, 330, 332, 334, 336, 338, 340, 342, 344, 346, 348, 350, 320,
;   354, 356, 358, 360, 362, 364, 366, 368, 370, 372, 374, 376, 378, 380, 382, 352,
;   386, 388, 390, 392, 394, 396, 398, 400, 402, 404, 406, 408, 410, 412, 414, 384,
;   418, 420, 422, 424, 426, 428, 430, 432, 434, 436, 438, 440, 442, 444, 446, 416,
;   450, 452, 454, 456, 458, 460, 462, 464, 466, 468, 470, 472, 474, 476, 478, 448,
;   482, 484, 486, 488, 490, 492, 494, 496, 498, 500, 502, 504, 506, 508, 510, 480]]}
; run: compile
; chips: gfx1100 gfx942
; gfx1100 error: with these types, on gfx1100 in waves of 32
; gfx942 error: wmma.* on gfx942
define amdgpu_kernel void @shift(ptr addrspace(1) %b, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %line = and i32 %lane, 15
  %group = lshr i32 %lane, 4
  %next = add i32 %line, 1
  %one = and i32 %next, 15
  %k = mul i32 %group, 8
  %firsts.0 = insertelement <8 x i32> poison, i32 %k, i32 0
  %firsts = shufflevector <8 x i32> %firsts.0, <8 x i32> poison, <8 x i32> zeroinitializer
  %ks = add <8 x i32> %firsts, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %ones.0 = insertelement <8 x i32> poison, i32 %one, i32 0
  %ones = shufflevector <8 x i32> %ones.0, <8 x i32> poison, <8 x i32> zeroinitializer
  %is_one = icmp eq <8 x i32> %ks, %ones
  %a = uitofp <8 x i1> %is_one to <8 x half>
  %column = getelementptr <16 x half>, ptr addrspace(1) %b, i32 %line, i32 %k
  %bs = load <8 x half>, ptr addrspace(1) %column
  %once = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %bs, <8 x float> zeroinitializer)
  %twice = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %bs, <8 x float> %once)
  %row = mul i32 %group, 8
  %first = getelementptr [16 x float], ptr addrspace(1) %out, i32 %line, i32 %row
  %d0 = extractelement <8 x float> %twice, i32 0
  %p0 = getelementptr float, ptr addrspace(1) %first, i32 0
  store float %d0, ptr addrspace(1) %p0
  %d1 = extractelement <8 x float> %twice, i32 1
  %p1 = getelementptr float, ptr addrspace(1) %first, i32 1
  store float %d1, ptr addrspace(1) %p1
  %d2 = extractelement <8 x float> %twice, i32 2
  %p2 = getelementptr float, ptr addrspace(1) %first, i32 2
  store float %d2, ptr addrspace(1) %p2
  %d3 = extractelement <8 x float> %twice, i32 3
  %p3 = getelementptr float, ptr addrspace(1) %first, i32 3
  store float %d3, ptr addrspace(1) %p3
  %d4 = extractelement <8 x float> %twice, i32 4
  %p4 = getelementptr float, ptr addrspace(1) %first, i32 4
  store float %d4, ptr addrspace(1) %p4
  %d5 = extractelement <8 x float> %twice, i32 5
  %p5 = getelementptr float, ptr addrspace(1) %first, i32 5
  store float %d5, ptr addrspace(1) %p5
  %d6 = extractelement <8 x float> %twice, i32 6
  %p6 = getelementptr float, ptr addrspace(1) %first, i32 6
  store float %d6, ptr addrspace(1) %p6
  %d7 = extractelement <8 x float> %twice, i32 7
  %p7 = getelementptr float, ptr addrspace(1) %first, i32 7
  store float %d7, ptr addrspace(1) %p7
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half>, <8 x half>, <8 x float>)
