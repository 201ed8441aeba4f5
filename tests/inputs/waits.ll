; A kernel that needs each kind of wait: loads, an exchange between waves through LDS and through
; global memory, a division, and a lane number that the vector ALU has just computed.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x float] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %buffer) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %partner = xor i32 %id, 64
  %own = getelementptr float, ptr addrspace(1) %buffer, i32 %id
  %other = getelementptr float, ptr addrspace(1) %buffer, i32 %partner
  %own.tile = getelementptr float, ptr addrspace(3) @tile, i32 %id
  %other.tile = getelementptr float, ptr addrspace(3) @tile, i32 %partner
  %x = load float, ptr addrspace(1) %own
  %twice = fadd float %x, %x
  store float %twice, ptr addrspace(3) %own.tile
  store float 3.0, ptr addrspace(1) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %y = load float, ptr addrspace(3) %other.tile
  %z = load float, ptr addrspace(1) %other
  %quotient = fdiv float %y, %z
  %bits = bitcast float %quotient to i32
  %lane = call i32 @llvm.amdgcn.readfirstlane(i32 %bits)
  %picked = call i32 @llvm.amdgcn.readlane(i32 %bits, i32 %lane)
  store i32 %picked, ptr addrspace(1) %own
  ret void
}
