; `llvm.stackrestore` and the return of an inlined callee both free what was allocated. Otherwise
; these 40 rounds of 2 KiB each would overflow the stack. Sizes differ between lanes, the arrays are
; aligned to 256 bytes, and they overlap neither each other nor a fixed slot: a round adds 1 + 2 + 4.
; launch: {"kernel": "k", "grid": [3, 1, 1], "workgroup": [3, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0]}],
;   "expect": [[280, 280, 280]]}
define internal i32 @callee(i32 %bytes) {
  %array = alloca i8, i32 %bytes, align 256, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %array, i8 0, i32 8, i1 true)
  %address = ptrtoint ptr addrspace(5) %array to i32
  %excess = urem i32 %address, 256
  %result = add i32 %excess, 4
  ret i32 %result
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %bytes = add i32 %t, 1001
  %fixed = alloca i8, addrspace(5)
  store volatile i8 1, ptr addrspace(5) %fixed
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %early = call i32 @callee(i32 %bytes)
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  %array = alloca i8, i32 %bytes, align 256, addrspace(5)
  store volatile i8 2, ptr addrspace(5) %array
  %four = call i32 @callee(i32 %bytes)
  %one = load volatile i8, ptr addrspace(5) %fixed
  %two = load volatile i8, ptr addrspace(5) %array
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  %three = add i8 %one, %two
  %wide = zext i8 %three to i32
  %seven = add i32 %wide, %four
  %total = add i32 %sum, %seven
  %n = add i32 %i, 1
  %more = icmp ult i32 %n, 40
  br i1 %more, label %loop, label %exit
exit:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %total, ptr addrspace(1) %slot
  ret void
}
