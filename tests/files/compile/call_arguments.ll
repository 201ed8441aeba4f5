; Arguments in SGPRs, in halves of VGPRs, on the stack and by value, and a result in memory. The
; kernel's figures cover its callees, and its stack is of a known size.
; chips: gfx700 gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1100+wavefrontsize64 gfx1201
; lacks: uses_dynamic_stack
; has: \.amdhsa_next_free_vgpr 6[1-4]
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 80}}]}
%record = type { i32, i16, i8 }

define internal [40 x i32] @wide(<3 x half> %halves, i8 signext %byte, i64 inreg %scalar, ptr addrspace(5) byval(%record) %copy, <30 x i32> %many, { i1, double } %last) noinline {
  %moved = call i8 asm sideeffect "", "={v60},0,~{s50}"(i8 %byte)
  %field = getelementptr %record, ptr addrspace(5) %copy, i32 0, i32 2
  %small = load i8, ptr addrspace(5) %field
  store i32 0, ptr addrspace(5) %copy
  %sum = add i8 %small, %moved
  %a = sext i8 %sum to i32
  %half = extractelement <3 x half> %halves, i32 1
  %b = fptosi half %half to i32
  %high = lshr i64 %scalar, 32
  %c = trunc i64 %high to i32
  %d = extractelement <30 x i32> %many, i32 29
  %flag = extractvalue { i1, double } %last, 0
  %double = extractvalue { i1, double } %last, 1
  %whole = fptosi double %double to i32
  %e = select i1 %flag, i32 %whole, i32 -1
  %r0 = insertvalue [40 x i32] zeroinitializer, i32 %a, 0
  %r1 = insertvalue [40 x i32] %r0, i32 %b, 1
  %r2 = insertvalue [40 x i32] %r1, i32 %c, 2
  %r3 = insertvalue [40 x i32] %r2, i32 %d, 3
  %r4 = insertvalue [40 x i32] %r3, i32 %e, 39
  ret [40 x i32] %r4
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = alloca %record, addrspace(5)
  store %record { i32 77, i16 2, i8 3 }, ptr addrspace(5) %own
  %many = insertelement <30 x i32> splat (i32 9), i32 %id, i32 29
  %flag = trunc i32 %id to i1
  %last = insertvalue { i1, double } { i1 false, double 12.0 }, i1 %flag, 0
  %r = call [40 x i32] @wide(<3 x half> <half 1.0, half 2.0, half 3.0>, i8 signext -7, i64 inreg 21474836481, ptr addrspace(5) byval(%record) %own, <30 x i32> %many, { i1, double } %last)
  %kept = load i32, ptr addrspace(5) %own
  %all = insertvalue [40 x i32] %r, i32 %kept, 4
  %place = getelementptr [40 x i32], ptr addrspace(1) %out, i32 %id
  store [40 x i32] %all, ptr addrspace(1) %place
  ret void
}
