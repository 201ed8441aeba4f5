; `bfloat` arithmetic rounds to nearest even, and only once. Its numbers are 2 apart from 256 on, so
; 257 and 259 are ties. The fused sum, the double and the integers lie just above a tie, by less
; than a float can hold.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "bf16", "data": {"count": 14}},
;     {"kind": "value", "type": "bf16", "data": [256, 3]}, {"kind": "value", "type": "bf16", "data": [87]},
;     {"kind": "value", "type": "f64", "data": [257.00000000001]},
;     {"kind": "value", "type": "i32", "data": [1077936129]},
;     {"kind": "value", "type": "i64", "data": [-4629700416936869889]},
;     {"kind": "value", "type": "u32", "data": [2139095041]}],
;   "expect": [[256, 260, 260, 262, 258, 1082130432, -4647714815446351872, "nan", -3, 87, 0.333984375, 3, 1.5, 87],
;     null, null, null, null, null, null]}
@table = addrspace(4) constant [2 x bfloat] [bfloat 0.5, bfloat 1.5]

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x bfloat> %v, bfloat %x, double %d, i32 %i, i64 %l, float %nan) {
  %three = extractelement <2 x bfloat> %v, i32 1
  %first = shufflevector <2 x bfloat> %v, <2 x bfloat> poison, <2 x i32> zeroinitializer
  %sums = fadd <2 x bfloat> %first, <bfloat 1.0, bfloat 3.0>
  store <2 x bfloat> %sums, ptr addrspace(1) %out
  %product = fmul bfloat %x, %three
  %p2 = getelementptr bfloat, ptr addrspace(1) %out, i32 2
  store bfloat %product, ptr addrspace(1) %p2
  %fused = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %three, bfloat 0xR0D80)
  %p3 = getelementptr bfloat, ptr addrspace(1) %out, i32 3
  store bfloat %fused, ptr addrspace(1) %p3
  %short = fptrunc double %d to bfloat
  %p4 = getelementptr bfloat, ptr addrspace(1) %out, i32 4
  store bfloat %short, ptr addrspace(1) %p4
  %word = sitofp i32 %i to bfloat
  %p5 = getelementptr bfloat, ptr addrspace(1) %out, i32 5
  store bfloat %word, ptr addrspace(1) %p5
  %long = sitofp i64 %l to bfloat
  %p6 = getelementptr bfloat, ptr addrspace(1) %out, i32 6
  store bfloat %long, ptr addrspace(1) %p6
  %quiet = fptrunc float %nan to bfloat
  %p7 = getelementptr bfloat, ptr addrspace(1) %out, i32 7
  store bfloat %quiet, ptr addrspace(1) %p7
  %minus = fneg bfloat %three
  %p8 = getelementptr bfloat, ptr addrspace(1) %out, i32 8
  store bfloat %minus, ptr addrspace(1) %p8
  %most = call bfloat @llvm.maxnum.bf16(bfloat %x, bfloat %minus)
  %p9 = getelementptr bfloat, ptr addrspace(1) %out, i32 9
  store bfloat %most, ptr addrspace(1) %p9
  %third = fdiv bfloat 1.0, %three
  %p10 = getelementptr bfloat, ptr addrspace(1) %out, i32 10
  store bfloat %third, ptr addrspace(1) %p10
  %less = fcmp olt bfloat %three, %x
  %least = select nnan i1 %less, bfloat %three, bfloat %x
  %p11 = getelementptr bfloat, ptr addrspace(1) %out, i32 11
  store bfloat %least, ptr addrspace(1) %p11
  %index = fptoui bfloat %three to i32
  %odd = and i32 %index, 1
  %entry = getelementptr bfloat, ptr addrspace(4) @table, i32 %odd
  %loaded = load bfloat, ptr addrspace(4) %entry
  %p12 = getelementptr bfloat, ptr addrspace(1) %out, i32 12
  store bfloat %loaded, ptr addrspace(1) %p12
  %p13 = getelementptr bfloat, ptr addrspace(1) %out, i32 13
  %old = atomicrmw fadd ptr addrspace(1) %p13, bfloat %x monotonic
  ret void
}
