; Integers wider than 128 bits are shifted, masked, extended, compared, added and multiplied as SROA
; and InstCombine have them be. The expected values come from Python's integers.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]},
;   {"kind": "buffer", "type": "u32", "data": [4294967295, 4294967295, 0, 2596069104, 305419896, 4294967295, 0, 2147483649]},
;   {"kind": "value", "type": "u32", "data": [77]}],
;   "expect": [[4278190084, 268435455, 2271560481, 15584169, 4278190080, 4278190079, 255, 0, 4152360960, 3016021478, 4294480290, 524287, 524288, 4294705152, 4294967295, 4294967295, 1, 3758096383, 4294967295, 2271560465, 3400182425, 2364618088, 2364618089, 485569897, 4294967295, 4294967295, 0, 2596069104, 305419896, 4294967295, 4294967295, 4294967295, 10], [4294967295, 4294967295, 0, 2596069104, 305419896, 4294967295, 0, 2147483649], null]}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %a = load i256, ptr addrspace(1) %in, align 4
  %down = lshr i256 %a, 40
  %up = shl i256 %a, 200
  %both = or i256 %down, %up
  %r0 = xor i256 %both, -5
  %amount = zext i32 %n to i256
  %r1 = ashr i256 %a, %amount
  %product = mul i256 %a, 340282367000166625996085689103316680705
  %more = add i256 %product, 1
  %eighth = lshr i256 %a, 3
  %r2 = sub i256 %more, %eighth
  %odd = trunc i256 %a to i161
  %r3 = sext i161 %odd to i256
  %v0 = insertelement <4 x i256> poison, i256 %r0, i32 0
  %v1 = insertelement <4 x i256> %v0, i256 %r1, i32 1
  %v2 = insertelement <4 x i256> %v1, i256 %r2, i32 2
  %v3 = insertelement <4 x i256> %v2, i256 %r3, i32 3
  store <4 x i256> %v3, ptr addrspace(1) %out, align 4
  %negative = icmp slt <4 x i256> %v3, splat (i256 -1)
  %bits = bitcast <4 x i1> %negative to i4
  %word = zext i4 %bits to i32
  %last = getelementptr i32, ptr addrspace(1) %out, i32 32
  store i32 %word, ptr addrspace(1) %last
  ret void
}
