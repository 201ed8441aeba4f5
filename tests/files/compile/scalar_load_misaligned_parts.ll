; The sum is aligned to 4, but its parts need not be (the host passes p = buffer + 2 and n = 2), and a
; scalar load drops the low two bits of each part. So add first.
; gfx700 gfx900 gfx1030 gfx1100 lacks: s_load_\w+ [^\n]*\], s\d+
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %p, i32 %n) {
  %z = zext i32 %n to i64
  %a = getelementptr inbounds i8, ptr addrspace(4) %p, i64 %z
  %v = load i32, ptr addrspace(4) %a, align 4
  store i32 %v, ptr addrspace(1) %out
  ret void
}
