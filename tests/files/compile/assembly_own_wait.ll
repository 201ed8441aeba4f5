; A wait in inline assembly is not written again, and assembly without effects or users is dropped.
; chips: gfx900 gfx1100
; count 1: vmcnt\(0\)
; lacks: v_not
define amdgpu_kernel void @f(ptr addrspace(1) %place) {
  %x = call i32 asm sideeffect "global_load_dword $0, $1, off\0As_waitcnt vmcnt(0)", "=v,v"(ptr addrspace(1) %place)
  %unused = call i32 asm "v_not_b32 $0, $1", "=v,v"(i32 %x)
  store i32 %x, ptr addrspace(1) %place
  ret void
}
