; A kernel that reaches its data through each kind of section and of relocation.
@table = addrspace(4) constant [2 x i32] [i32 10, i32 20]
@own = internal addrspace(4) constant [2 x i32] [i32 300, i32 400]
@counter = addrspace(1) global i32 5000
@zero = weak addrspace(1) global i32 0, align 8192
@placed = hidden addrspace(1) global i32 60000, section "mine"
@tables = addrspace(4) constant [2 x ptr addrspace(4)] [ptr addrspace(4) @table, ptr addrspace(4) @own]
@entry = addrspace(1) global ptr @helper
@alias = alias i32, ptr addrspace(1) @counter
@distance = addrspace(4) constant i64 sub (i64 ptrtoint (ptr addrspace(1) @counter to i64), i64 ptrtoint (ptr addrspace(4) @distance to i64))

define i32 @helper(i32 %x) {
  ret i32 %x
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr ptr addrspace(4), ptr addrspace(4) @tables, i32 %id
  %chosen = load ptr addrspace(4), ptr addrspace(4) %slot
  %element = getelementptr i32, ptr addrspace(4) %chosen, i32 %id
  %a = load i32, ptr addrspace(4) %element
  %far = load volatile i64, ptr addrspace(4) @distance
  %base = ptrtoint ptr addrspace(4) @distance to i64
  %address = add i64 %base, %far
  %pointer = inttoptr i64 %address to ptr addrspace(1)
  %b = load i32, ptr addrspace(1) %pointer
  %c = load i32, ptr addrspace(1) @placed
  %d = atomicrmw or ptr addrspace(1) @zero, i32 0 monotonic
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
