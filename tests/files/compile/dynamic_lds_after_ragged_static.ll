; Dynamic LDS aligned to 16 follows a 3-byte and a 10-byte static array, and two unsized names share it.
; Nothing overlaps: the sum is 1 + 2 + 40, and the address is aligned.
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}, {"kind": "local", "bytes": 64}], "expect": [[43], null]}
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [3 x i8] poison, align 1
@b = internal addrspace(3) global [5 x i16] poison, align 2
@dyn = external addrspace(3) global [0 x i8], align 16
@dyn2 = external addrspace(3) global [0 x i32], align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) align 8 %extra)  {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i8 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @a, i32 2)
  store i16 2, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, i32 8)
  store i64 40, ptr addrspace(3) %extra
  call void @llvm.amdgcn.s.barrier()
  %x = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @a, i32 2)
  %y = load i16, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, i32 8)
  %z = load i32, ptr addrspace(3) %extra
  %X = zext i8 %x to i32
  %Y = zext i16 %y to i32
  %i = ptrtoint ptr addrspace(3) @dyn to i32
  %j = ptrtoint ptr addrspace(3) @dyn2 to i32
  %d = sub i32 %i, %j
  %m = and i32 %i, 15
  %s = add i32 %X, %Y
  %s2 = add i32 %s, %z
  %s3 = add i32 %s2, %m
  %s4 = add i32 %s3, %d
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %s4, ptr addrspace(1) %slot
  ret void
}
