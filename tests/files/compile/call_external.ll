; What another module defines is reached through a slot that the linker or the loader fills. Such a
; callee may need any stack, and every implicit input that no attribute waives.
; chips: gfx900 gfx1201
; has: "other\$address"@rel32@lo
; has: \.quad "?other"?
; has: \.quad "?count"?
; has: \.amdhsa_uses_dynamic_stack 1
; has: \.amdhsa_user_sgpr_dispatch_ptr 1
; lacks: user_sgpr_queue_ptr
@count = external addrspace(1) global i32
declare i32 @other(i32) "amdgpu-no-queue-ptr"

define amdgpu_kernel void @f() {
  %r = call i32 @other(i32 1)
  store i32 %r, ptr addrspace(1) @count
  ret void
}
