; The first `inreg` arguments arrive in SGPRs. The header loads them for firmware that cannot.
; With the dispatch packet's address there is no room for the last dwords, which are loaded after all.
; chips: gfx90a gfx942
; has: s_branch \S+\n\s*\.p2align 8
; has: kernarg_preload_length 12\n
; launch: {"kernel": "f", "grid": [3, 1, 1], "workgroup": [3, 1, 1], "args": [
;   {"kind": "buffer", "type": "u64", "data": [0]}, {"kind": "value", "type": "u8", "data": [1]},
;   {"kind": "value", "type": "u16", "data": [20]}, {"kind": "value", "type": "u64", "data": [1, 2, 3, 300]},
;   {"kind": "value", "type": "u64", "data": [4000]}, {"kind": "value", "type": "u64", "data": [50000]}],
;   "expect": [[54324], null, null, null, null, null]}
define amdgpu_kernel void @f(ptr addrspace(1) inreg %out, i8 inreg %a, i16 inreg %b, [4 x i64] inreg %c, i64 inreg %d, i64 inreg %e) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %size = load i16, ptr addrspace(4) %field
  %wide = zext i8 %a to i16
  %short = add i16 %wide, %b
  %small = add i16 %short, %size
  %s0 = zext i16 %small to i64
  %last = extractvalue [4 x i64] %c, 3
  %s1 = add i64 %s0, %last
  %s2 = add i64 %s1, %d
  %s3 = add i64 %s2, %e
  store i64 %s3, ptr addrspace(1) %out
  ret void
}

declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
