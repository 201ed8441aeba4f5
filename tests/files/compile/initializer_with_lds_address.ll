; An LDS variable has its address only within a kernel, so no initializer can hold that.
; error: the initializer of `@table` is not supported
@shared = addrspace(3) global i32 poison
@table = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @shared to ptr)
