; Inline assembly gets its operands where its constraints say, and keeps clear of its clobbers.
; chips: gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201
; has: v_mul_u32_u24\S* v7, 3, v9
; gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 16}}, {"kind": "value", "type": "u32", "data": [5]}],
;   "expect": [[10, 1, 0, 25, 13, 65538, 3, 26, 16, 131075, 6, 127, 19, 196612, 9, 128], null]}
define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ; The result is written before the sources are read again.
  %early = call i32 asm "v_add_u32 $0, $2, $1\0A\09v_add_u32 $0, $0, $1\0Av_add3_u32 $0, $0, $1, $2", "=&v,v,s"(i32 %id, i32 %n)
  %short = trunc i32 %id to i16
  %low = insertelement <2 x i16> poison, i16 %short, i32 0
  %pair = shufflevector <2 x i16> %low, <2 x i16> poison, <2 x i32> zeroinitializer
  %tied = call <2 x i16> asm "v_or_b32 $0, 0, $0 ; a comment\0Av_add_u32 $0, $2, $0", "=v,0,n"(<2 x i16> %pair, i32 1)
  %word = bitcast <2 x i16> %tied to i32
  %fixed = call i32 asm "v_mov_b32 v0, -1\0Av_mul_u32_u24 $0, 3, $1", "={v7},{v9},~{v0}"(i32 %id)
  %both = call { i32, i1 } asm "s_mul_i32 $0, $2, $2\0Av_cmp_lt_u32 $1, 1, $3", "=&s,=s,s,v"(i32 %n, i32 %id)
  %square = extractvalue { i32, i1 } %both, 0
  %is_high = extractvalue { i32, i1 } %both, 1
  %extra = select i1 %is_high, i32 100, i32 0
  %sum = add i32 %square, %extra
  %last = add i32 %sum, %id
  %a = insertelement <4 x i32> poison, i32 %early, i32 0
  %b = insertelement <4 x i32> %a, i32 %word, i32 1
  %c = insertelement <4 x i32> %b, i32 %fixed, i32 2
  %d = insertelement <4 x i32> %c, i32 %last, i32 3
  %place = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  call void asm sideeffect "global_store_dwordx4 $0, $1, off", "v,v,~{memory}"(ptr addrspace(1) %place, <4 x i32> %d)
  ret void
}
