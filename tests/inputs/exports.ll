; Exports in a divergent loop, so that `exec` changes after them: by a comparison, at a join and
; around the back edge. Each work-item stores its id plus one.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float 1.0, float 1.0, float 1.0, float 1.0, i1 false, i1 false)
  %is.two = icmp eq i32 %id, 2
  br i1 %is.two, label %then, label %latch
then:
  call void @llvm.amdgcn.exp.f32(i32 13, i32 15, float 1.0, float 1.0, float 1.0, float 1.0, i1 false, i1 false)
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ule i32 %next, %id
  br i1 %again, label %loop, label %end
end:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %next, ptr addrspace(1) %slot
  ret void
}
