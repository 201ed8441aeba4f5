; With the handler turned off, a trap ends the wave.
; lacks: s_trap|s_sethalt
; has: s_endpgm.*s_endpgm
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "target-features"="-trap-handler" {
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
