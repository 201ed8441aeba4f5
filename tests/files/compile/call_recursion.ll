; Recursion is a real call, whose depth may differ between lanes. The runtime must add a stack.
; chips: gfx700 gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1100+wavefrontsize64 gfx1201
; @fib count 2: s_swappc_b64 s\[30:31\]
; has: \.amdhsa_uses_dynamic_stack 1
; launch: {"kernel": "f", "grid": [8, 1, 1], "workgroup": [8, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 8}}], "expect": [[0, 1, 1, 2, 3, 5, 8, 13]]}
define internal i32 @fib(i32 %n) {
  %small = icmp ult i32 %n, 2
  br i1 %small, label %done, label %more
more:
  %one = sub i32 %n, 1
  %two = sub i32 %n, 2
  %a = call i32 @fib(i32 %one)
  %b = call i32 @fib(i32 %two)
  %sum = add i32 %a, %b
  br label %done
done:
  %r = phi i32 [%n, %0], [%sum, %more]
  ret i32 %r
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @fib(i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %place
  ret void
}
