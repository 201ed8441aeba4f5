; The protocol of ROCm's device library, for one wave that has the buffer to itself. Each lane sends
; `%d:%.1f|` with its number and half of that, in two pieces. The kernel traps if `%fails`.
define internal i64 @send(i64 %first, i64 %a, i64 %b) noinline {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 80
  %buffer = load ptr addrspace(1), ptr addrspace(4) %field
  %fields = load [6 x i64], ptr addrspace(1) %buffer
  %headers = extractvalue [6 x i64] %fields, 0
  %payloads = extractvalue [6 x i64] %fields, 1
  %link = extractvalue [6 x i64] %fields, 3
  %mask = extractvalue [6 x i64] %fields, 5
  %packet = and i64 %link, %mask
  %header.base = inttoptr i64 %headers to ptr addrspace(1)
  %payload.base = inttoptr i64 %payloads to ptr addrspace(1)
  %header = getelementptr [3 x i64], ptr addrspace(1) %header.base, i64 %packet
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr [64 x [8 x i64]], ptr addrspace(1) %payload.base, i64 %packet, i32 %lane
  %one = insertvalue [3 x i64] poison, i64 %first, 0
  %two = insertvalue [3 x i64] %one, i64 %a, 1
  %words = insertvalue [3 x i64] %two, i64 %b, 2
  store [3 x i64] %words, ptr addrspace(1) %slot
  store [3 x i64] [i64 0, i64 7, i64 u0x100000002], ptr addrspace(1) %header
  %ready = getelementptr i8, ptr addrspace(1) %buffer, i64 32
  store atomic i64 %link, ptr addrspace(1) %ready release, align 8
  %control = getelementptr i8, ptr addrspace(1) %header, i64 20
  br label %wait
wait:
  call void @llvm.amdgcn.s.sleep(i32 1)
  %flag = load atomic i32, ptr addrspace(1) %control acquire, align 4
  %is_pending = trunc i32 %flag to i1
  br i1 %is_pending, label %wait, label %done
done:
  %answer = load i64, ptr addrspace(1) %slot
  ret i64 %answer
}

define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %fails) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %number = zext i32 %lane to i64
  %real = uitofp i32 %lane to double
  %half = fmul double %real, 0.5
  %bits = bitcast double %half to i64
  %opened = call i64 @send(i64 65, i64 0, i64 u0x7c66312e253a6425)
  %more = call i64 @send(i64 %opened, i64 0, i64 %number)
  %last = xor i64 %more, 98
  %count = call i64 @send(i64 %last, i64 %bits, i64 0)
  %place = getelementptr i64, ptr addrspace(1) %out, i32 %lane
  store i64 %count, ptr addrspace(1) %place
  %stops = trunc i32 %fails to i1
  br i1 %stops, label %stop, label %end
stop:
  call void @llvm.trap()
  unreachable
end:
  ret void
}
