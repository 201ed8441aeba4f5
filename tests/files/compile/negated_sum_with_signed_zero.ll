; A negation stays outside a sum whose zero has a sign.
; chips: gfx900
; has: v_xor_b32
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
  %all = load <4 x float>, ptr addrspace(1) %first
  %a = extractelement <4 x float> %all, i32 0
  %b = extractelement <4 x float> %all, i32 1
  %r = fadd float %a, %b
  %n = fneg float %r
  store volatile float %n, ptr addrspace(1) %first
  ret void
}
