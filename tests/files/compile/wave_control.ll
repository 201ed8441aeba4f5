; A load does not come up past a scheduling barrier. The other intrinsics here are one instruction each.
; chips: gfx700 gfx942 gfx1030
; @barrier has: (global|flat)_load_dword.*v_mul_f32.*(global|flat)_load_dword
; @control has: s_setprio 2.*s_sleep 3.*s_mov_b32 m0.*s_sendmsg sendmsg\(MSG_INTERRUPT\).*s_setreg_b32
; launch: {"kernel": "control", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "u32", "data": [0, 0]},
;   {"kind": "value", "type": "u32", "data": [1]}],
;   "expect": [[1, 1], null]}
; launch: {"kernel": "digits", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [
;   {"kind": "buffer", "type": "f64", "data": [0, 0]},
;   {"kind": "value", "type": "f64", "data": [1]}],
;   "expect": [[0.6366197723675813, 7.166494911215067e-17], null]}

define amdgpu_kernel void @barrier(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr float, ptr addrspace(1) %p, i32 %id
  %second = getelementptr float, ptr addrspace(1) %q, i32 %id
  %x = load float, ptr addrspace(1) %first
  %square = fmul float %x, %x
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %y = load float, ptr addrspace(1) %second
  %sum = fadd float %square, %y
  store float %sum, ptr addrspace(1) %first
  ret void
}

define amdgpu_kernel void @control(ptr addrspace(1) %out, i32 %x) {
  %start = call i64 @llvm.amdgcn.s.memtime()
  call void @llvm.amdgcn.s.setprio(i16 2)
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %x)
  call void @llvm.amdgcn.s.setreg(i32 1473, i32 %x)
  %bit = call i32 @llvm.amdgcn.s.getreg(i32 1473)
  store i32 %bit, ptr addrspace(1) %out
  %end = call i64 @llvm.amdgcn.s.memtime()
  %is_later = icmp ugt i64 %end, %start
  %later = zext i1 %is_later to i32
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %later, ptr addrspace(1) %next
  ret void
}

define amdgpu_kernel void @digits(ptr addrspace(1) %out, double %x) {
  %r0 = call double @llvm.amdgcn.trig.preop.f64(double %x, i32 0)
  %p0 = getelementptr double, ptr addrspace(1) %out, i32 0
  store double %r0, ptr addrspace(1) %p0, align 4
  %r1 = call double @llvm.amdgcn.trig.preop.f64(double %x, i32 1)
  %p1 = getelementptr double, ptr addrspace(1) %out, i32 1
  store double %r1, ptr addrspace(1) %p1, align 4
  ret void
}
