; An export reads `exec` only when it is granted, so `exec` may not change before `expcnt` is 0.
; has: exp pos1[^\n]*\n(\.L[^\n]*\n)?\s*s_waitcnt expcnt\(0\)\n\s*s_\w+ exec(_lo)?,
target triple = "amdgcn-amd-amdpal"
define amdgpu_vs void @main(float %x, float %y, i32 %c) {
  %t = icmp eq i32 %c, 0
  br i1 %t, label %then, label %end
then:
  call void @llvm.amdgcn.exp.f32(i32 13, i32 15, float %x, float %x, float %x, float %x, i1 false, i1 false)
  br label %end
end:
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %y, float %y, float %y, float %y, i1 true, i1 false)
  ret void
}
