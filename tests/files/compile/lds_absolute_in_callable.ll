; A callable function may use a variable whose address is known.
; has: ds_(write|store)_b32[^\n]* offset:24
; lacks: s_trap
target triple = "amdgcn-amd-amdhsa"
@placed = internal addrspace(3) global i32 poison, !absolute_symbol !0
define void @f(i32 %x) {
  store i32 %x, ptr addrspace(3) @placed
  ret void
}
!0 = !{i32 24, i32 25}
