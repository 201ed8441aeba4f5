; No kernel would run the constructor.
; error: `@llvm.global_ctors`
target triple = "amdgcn-amd-amdhsa"
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr null }]
define internal void @init() nounwind {
  ret void
}
