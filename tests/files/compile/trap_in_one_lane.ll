; A trap in one lane stops the wave.
; launch: {"kernel": "k", "grid": [3, 1, 1], "workgroup": [3, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0]}, {"kind": "value", "type": "u32", "data": [2]}]}
; fault: trap
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %bad = icmp uge i32 %i, %n
  br i1 %bad, label %fail, label %ok
fail:
  call void @llvm.trap()
  unreachable
ok:
  %a = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 1, ptr addrspace(1) %a
  ret void
}
