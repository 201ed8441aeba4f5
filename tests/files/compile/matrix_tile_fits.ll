; All 16 factors of a tile are loaded before its first product, and the 16 sums take 128 VGPRs. That fits only
; if each load waits until it is wanted.
; chips: gfx1100
; lacks: scratch_
; count 32: v_wmma
@tile = addrspace(3) global [16384 x i8] poison, align 32
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) "amdgpu-flat-work-group-size"="1,128" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x half>, ptr addrspace(3) @tile, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum0.1, %loop ]
  %sum1 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum1.1, %loop ]
  %sum2 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum2.1, %loop ]
  %sum3 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum3.1, %loop ]
  %sum4 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum4.1, %loop ]
  %sum5 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum5.1, %loop ]
  %sum6 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum6.1, %loop ]
  %sum7 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum7.1, %loop ]
  %sum8 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum8.1, %loop ]
  %sum9 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum9.1, %loop ]
  %sum10 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum10.1, %loop ]
  %sum11 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum11.1, %loop ]
  %sum12 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum12.1, %loop ]
  %sum13 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum13.1, %loop ]
  %sum14 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum14.1, %loop ]
  %sum15 = phi <8 x float> [ zeroinitializer, %entry ], [ %sum15.1, %loop ]
  fence syncscope("workgroup") acq_rel
  %at0 = getelementptr i8, ptr addrspace(3) %own, i32 0
  %x0 = load <16 x half>, ptr addrspace(3) %at0
  %at1 = getelementptr i8, ptr addrspace(3) %own, i32 512
  %x1 = load <16 x half>, ptr addrspace(3) %at1
  %at2 = getelementptr i8, ptr addrspace(3) %own, i32 1024
  %x2 = load <16 x half>, ptr addrspace(3) %at2
  %at3 = getelementptr i8, ptr addrspace(3) %own, i32 1536
  %x3 = load <16 x half>, ptr addrspace(3) %at3
  %at4 = getelementptr i8, ptr addrspace(3) %own, i32 2048
  %x4 = load <16 x half>, ptr addrspace(3) %at4
  %at5 = getelementptr i8, ptr addrspace(3) %own, i32 2560
  %x5 = load <16 x half>, ptr addrspace(3) %at5
  %at6 = getelementptr i8, ptr addrspace(3) %own, i32 3072
  %x6 = load <16 x half>, ptr addrspace(3) %at6
  %at7 = getelementptr i8, ptr addrspace(3) %own, i32 3584
  %x7 = load <16 x half>, ptr addrspace(3) %at7
  %at8 = getelementptr i8, ptr addrspace(3) %own, i32 4096
  %x8 = load <16 x half>, ptr addrspace(3) %at8
  %at9 = getelementptr i8, ptr addrspace(3) %own, i32 4608
  %x9 = load <16 x half>, ptr addrspace(3) %at9
  %at10 = getelementptr i8, ptr addrspace(3) %own, i32 5120
  %x10 = load <16 x half>, ptr addrspace(3) %at10
  %at11 = getelementptr i8, ptr addrspace(3) %own, i32 5632
  %x11 = load <16 x half>, ptr addrspace(3) %at11
  %at12 = getelementptr i8, ptr addrspace(3) %own, i32 6144
  %x12 = load <16 x half>, ptr addrspace(3) %at12
  %at13 = getelementptr i8, ptr addrspace(3) %own, i32 6656
  %x13 = load <16 x half>, ptr addrspace(3) %at13
  %at14 = getelementptr i8, ptr addrspace(3) %own, i32 7168
  %x14 = load <16 x half>, ptr addrspace(3) %at14
  %at15 = getelementptr i8, ptr addrspace(3) %own, i32 7680
  %x15 = load <16 x half>, ptr addrspace(3) %at15
  %sum0.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x0, <16 x half> %x8, <8 x float> %sum0)
  %sum0.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x1, <16 x half> %x9, <8 x float> %sum0.0)
  %sum1.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x0, <16 x half> %x10, <8 x float> %sum1)
  %sum1.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x1, <16 x half> %x11, <8 x float> %sum1.0)
  %sum2.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x0, <16 x half> %x12, <8 x float> %sum2)
  %sum2.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x1, <16 x half> %x13, <8 x float> %sum2.0)
  %sum3.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x0, <16 x half> %x14, <8 x float> %sum3)
  %sum3.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x1, <16 x half> %x15, <8 x float> %sum3.0)
  %sum4.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x2, <16 x half> %x8, <8 x float> %sum4)
  %sum4.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x3, <16 x half> %x9, <8 x float> %sum4.0)
  %sum5.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x2, <16 x half> %x10, <8 x float> %sum5)
  %sum5.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x3, <16 x half> %x11, <8 x float> %sum5.0)
  %sum6.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x2, <16 x half> %x12, <8 x float> %sum6)
  %sum6.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x3, <16 x half> %x13, <8 x float> %sum6.0)
  %sum7.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x2, <16 x half> %x14, <8 x float> %sum7)
  %sum7.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x3, <16 x half> %x15, <8 x float> %sum7.0)
  %sum8.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x4, <16 x half> %x8, <8 x float> %sum8)
  %sum8.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x5, <16 x half> %x9, <8 x float> %sum8.0)
  %sum9.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x4, <16 x half> %x10, <8 x float> %sum9)
  %sum9.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x5, <16 x half> %x11, <8 x float> %sum9.0)
  %sum10.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x4, <16 x half> %x12, <8 x float> %sum10)
  %sum10.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x5, <16 x half> %x13, <8 x float> %sum10.0)
  %sum11.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x4, <16 x half> %x14, <8 x float> %sum11)
  %sum11.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x5, <16 x half> %x15, <8 x float> %sum11.0)
  %sum12.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x6, <16 x half> %x8, <8 x float> %sum12)
  %sum12.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x7, <16 x half> %x9, <8 x float> %sum12.0)
  %sum13.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x6, <16 x half> %x10, <8 x float> %sum13)
  %sum13.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x7, <16 x half> %x11, <8 x float> %sum13.0)
  %sum14.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x6, <16 x half> %x12, <8 x float> %sum14)
  %sum14.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x7, <16 x half> %x13, <8 x float> %sum14.0)
  %sum15.0 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x6, <16 x half> %x14, <8 x float> %sum15)
  %sum15.1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %x7, <16 x half> %x15, <8 x float> %sum15.0)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  store volatile <8 x float> %sum0.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum1.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum2.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum3.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum4.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum5.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum6.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum7.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum8.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum9.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum10.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum11.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum12.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum13.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum14.1, ptr addrspace(1) %out
  store volatile <8 x float> %sum15.1, ptr addrspace(1) %out
  ret void
}
