; Each load is aligned, but from a base that is two bytes off, with a variable and with a constant
; offset. The third offset is known to be whole dwords, and only that one goes into the instruction.
; has: s_load_\w+ [^\n]*\], s\d+
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0]},
;     {"kind": "buffer", "type": "u32", "data": [10, 11, 12, 13]},
;     {"kind": "value", "type": "u64", "data": [2]},
;     {"kind": "value", "type": "u32", "data": [2]}],
;   "expect": [[11, 12, 12], null, null, null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %table, i64 %skew, i32 %n) {
  %p = getelementptr i8, ptr addrspace(4) %table, i64 %skew
  %wide = zext i32 %n to i64
  %a = getelementptr inbounds i8, ptr addrspace(4) %p, i64 %wide
  %b = getelementptr inbounds i8, ptr addrspace(4) %p, i64 6
  %small = and i64 %wide, 255
  %c = getelementptr inbounds i32, ptr addrspace(4) %table, i64 %small
  %x = load i32, ptr addrspace(4) %a, align 4
  %y = load i32, ptr addrspace(4) %b, align 4
  %z = load i32, ptr addrspace(4) %c, align 4
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %x, ptr addrspace(1) %out
  store i32 %y, ptr addrspace(1) %second
  store i32 %z, ptr addrspace(1) %third
  ret void
}
