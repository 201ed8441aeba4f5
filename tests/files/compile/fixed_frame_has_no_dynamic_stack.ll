; A slot of constant size that is allocated at most once is part of the frame, in any block. So is
; one of a callee that is inlined into a loop.
; lacks: uses_dynamic_stack
define internal void @callee() {
  %slot = alloca i32, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %slot
  ret void
}

define amdgpu_kernel void @k(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  call void @callee()
  %n = add i32 %i, 1
  %more = icmp ult i32 %n, %count
  br i1 %more, label %loop, label %exit
exit:
  %late = alloca [4 x i32], addrspace(5)
  store volatile i32 2, ptr addrspace(5) %late
  ret void
}
