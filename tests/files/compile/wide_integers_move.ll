; Wide integers pass through phis, selects, freezes, structs, calls, stack slots and vectors with
; variable indices. Lane 0 takes a variable's value and lane 1 a constant. Each puts it in its own
; row of two, and stores the low and the high word of both rows.
; launch: {"kernel": "k", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0, 0, 0, 0, 0]}],
;   "expect": [[5, 7, 0, 0, 0, 0, 4294967294, 4294967295]]}
@row = addrspace(1) global { i8, i512 } { i8 1, i512 21852239852211945619671180608552164140240186998654798056014098717377602171738359340842142721444443798118788517849846360268135829755017997144031237 }

define internal { i32, i512 } @pair(i512 %x) {
  %slot = alloca i512, addrspace(5)
  store i512 %x, ptr addrspace(5) %slot
  %y = load i512, ptr addrspace(5) %slot
  %both = insertvalue { i32, i512 } zeroinitializer, i512 %y, 1
  ret { i32, i512 } %both
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %t, 0
  br i1 %first, label %read, label %join
read:
  %held = load { i8, i512 }, ptr addrspace(1) @row
  %field = extractvalue { i8, i512 } %held, 1
  br label %join
join:
  %x = phi i512 [ %field, %read ], [ -2, %entry ]
  %frozen = freeze i512 %x
  %is_zero = icmp eq i512 %frozen, 0
  %y = select i1 %is_zero, i512 undef, i512 %frozen
  %both = call { i32, i512 } @pair(i512 %y)
  %z = extractvalue { i32, i512 } %both, 1
  %rows = insertelement <2 x i512> zeroinitializer, i512 %z, i32 %t
  %floats = bitcast <2 x i512> %rows to <32 x float>
  %ends = shufflevector <32 x float> %floats, <32 x float> poison, <4 x i32> <i32 0, i32 15, i32 16, i32 31>
  %slot = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %t
  store <4 x float> %ends, ptr addrspace(1) %slot, align 4
  ret void
}
