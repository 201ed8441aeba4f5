; A kernel with a little of everything that a launch can reach.
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(4) constant [4 x i16] [i16 3, i16 1, i16 4, i16 1], align 2
@shared = internal addrspace(3) global [8 x i32] poison, align 4

define internal float @blend(float %a, float %b) {
  %quotient = fdiv float %a, %b
  %less = fcmp olt float %quotient, 1.0
  %chosen = select i1 %less, float %quotient, float %b
  ret float %chosen
}

define amdgpu_kernel void @mix(ptr addrspace(1) %words, ptr addrspace(1) %floats, ptr addrspace(3) %spare, <2 x i16> %pair, double %scale, i32 %count) {
entry:
  %stack = alloca [4 x i32], align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [8 x i32], ptr addrspace(3) @shared, i32 0, i32 %id
  store i32 %id, ptr addrspace(3) %own, align 4
  %byte = getelementptr i8, ptr addrspace(3) %spare, i32 %id
  store i8 7, ptr addrspace(3) %byte, align 1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 1
  %theirs = getelementptr inbounds i32, ptr addrspace(3) @shared, i32 %other
  %start = load i32, ptr addrspace(3) %theirs, align 4
  call void @llvm.memset.p5.i32(ptr addrspace(5) %stack, i8 0, i32 16, i1 false)
  br label %loop

loop:
  %index = phi i32 [ %id, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %start, %entry ], [ %total, %loop ]
  %low = and i32 %index, 3
  %entry.address = getelementptr [4 x i16], ptr addrspace(4) @table, i32 0, i32 %low
  %digit = load i16, ptr addrspace(4) %entry.address, align 2
  %wide = zext i16 %digit to i32
  %total = add nuw i32 %sum, %wide
  %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %low
  store i32 %total, ptr addrspace(5) %slot, align 4
  %next = add nsw i32 %index, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %choose

choose:
  %first = load i32, ptr addrspace(5) %stack, align 4
  switch i32 %id, label %done [
    i32 0, label %atomic
    i32 2, label %floating
  ]

atomic:
  %twice = add <2 x i16> %pair, %pair
  %packed = bitcast <2 x i16> %twice to i32
  %last = getelementptr i32, ptr addrspace(1) %words, i64 4
  %old = atomicrmw add ptr addrspace(1) %last, i32 %packed monotonic, align 4
  br label %done

floating:
  %read = load float, ptr addrspace(1) %floats, align 4
  %narrow = fptrunc double %scale to float
  %blended = call float @blend(float %read, float %narrow)
  store float %blended, ptr addrspace(1) %floats, align 4
  br label %done

done:
  %rest = urem i32 %total, %count
  %result = add i32 %rest, %first
  %out = getelementptr inbounds i32, ptr addrspace(1) %words, i32 %id
  store i32 %result, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
