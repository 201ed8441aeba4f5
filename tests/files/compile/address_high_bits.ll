; A pointer of 32 bits gets its high half from the attribute, also when it is cast.
; has: s_movk_i32 s1, 0x8000.*\bcast:.*0xffff8000
target triple = "amdgcn-amd-amdpal"
define amdgpu_vs float @main(ptr addrspace(6) inreg %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
  %x = load float, ptr addrspace(6) %p
  ret float %x
}
define ptr addrspace(4) @cast(ptr addrspace(6) %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
  %q = addrspacecast ptr addrspace(6) %p to ptr addrspace(4)
  ret ptr addrspace(4) %q
}
