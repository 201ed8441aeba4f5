; A callable function finds the queue through the hidden arguments that its caller passes.
; gfx700 has: s_load_dwordx2 [^\n]*s\[8:9\], 50.*s_trap 2
; gfx1100 has: s_trap 2.*s_sendmsg_rtn_b32.*(\.Lf\.\d+):\s+s_sethalt 5\s+s_branch \1
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  call void @llvm.trap()
  unreachable
}
