; The instructions of inline assembly get their waits and wait states, and may have labels.
; chips: gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201
; gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 launch: {"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [1, 2, 3, 4]}], "expect": [[32, 24, 16, 8]]}
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = call i32 asm sideeffect "global_load_dword $0, $1, off", "=v,v"(ptr addrspace(1) %place)
  %loop = call { i32, i32 } asm "1: v_lshlrev_b32 $0, 1, $0\0As_sub_i32 $1, $1, 1\0As_cmp_eq_u32 $1, 0\0As_cbranch_scc1 done${:uid}\0As_branch 1b\0Adone${:uid}:", "=v,=s,0,1,~{scc}"(i32 %x, i32 3)
  %y = extractvalue { i32, i32 } %loop, 0
  %z = call i32 asm "v_mov_b32 $0, $1 quad_perm:[3,2,1,0]", "=v,v"(i32 %y)
  store i32 %z, ptr addrspace(1) %place
  ret void
}
