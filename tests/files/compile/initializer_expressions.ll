; Initializers hold every kind of constant expression that has a value once the program is loaded.
; The kernel stores the numbers as they are, what each pointer points to, and whether a function's
; address is the same in a table and as an operand.
; has: \.set second, values\+4
; has: \.protected visible
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}],
;   "expect": [[4294967295, 4294967295, 0, 0, 8, 24, 3, 9, 20, 30, 20, 40, 30, 1]]}
@0 = internal addrspace(1) global i32 40
@values = addrspace(1) global [3 x i32] [i32 10, i32 20, i32 30]
@again = alias i32, ptr addrspace(1) @second
@second = alias i32, getelementptr (i32, ptr addrspace(1) @values, i32 1)

@numbers = addrspace(1) global <{ <2 x ptr addrspace(5)>, ptr, i32, i32, i64 }> <{
  <2 x ptr addrspace(5)> splat (ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))),
  ptr addrspacecast (ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)) to ptr),
  i32 trunc (i64 sub (i64 ptrtoint (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @values, i32 2) to i64),
                      i64 ptrtoint (ptr addrspace(1) @values to i64)) to i32),
  i32 ptrtoint (ptr getelementptr (i64, ptr null, i32 3) to i32),
  i64 bitcast (<2 x i32> <i32 3, i32 9> to i64) }>, align 8

@pointers = addrspace(4) constant { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr } {
  ptr addrspacecast (ptr addrspace(1) @again to ptr),
  ptr addrspace(1) inttoptr (i64 add (i64 ptrtoint (ptr addrspace(1) @values to i64), i64 8) to ptr addrspace(1)),
  <2 x ptr addrspace(1)> getelementptr (i32, <2 x ptr addrspace(1)> <ptr addrspace(1) @values, ptr addrspace(1) @0>, <2 x i32> <i32 1, i32 0>),
  ptr @hidden,
  ptr @visible }

; This is how far the last value is from the variable itself.
@distance = addrspace(1) global i64 sub (
  i64 ptrtoint (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @values, i32 2) to i64),
  i64 ptrtoint (ptr addrspace(1) @distance to i64))

define internal void @hidden() {
  ret void
}

define i32 @visible(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}

@read = internal alias i32 (ptr addrspace(1)), ptr @visible

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %numbers = load <8 x i32>, ptr addrspace(1) @numbers, align 8
  store <8 x i32> %numbers, ptr addrspace(1) %out, align 4
  %all = load { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr }, ptr addrspace(4) @pointers
  %p0 = extractvalue { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr } %all, 0
  %p1 = extractvalue { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr } %all, 1
  %pair = extractvalue { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr } %all, 2
  %function = extractvalue { ptr, ptr addrspace(1), <2 x ptr addrspace(1)>, ptr, ptr } %all, 4
  %p2 = extractelement <2 x ptr addrspace(1)> %pair, i32 0
  %p3 = extractelement <2 x ptr addrspace(1)> %pair, i32 1
  %bytes = load i64, ptr addrspace(1) @distance
  %number = add i64 %bytes, ptrtoint (ptr addrspace(1) @distance to i64)
  %p4 = inttoptr i64 %number to ptr addrspace(1)
  %x0 = load i32, ptr %p0
  %x1 = call i32 @read(ptr addrspace(1) %p1)
  %x2 = load i32, ptr addrspace(1) %p2
  %x3 = load i32, ptr addrspace(1) %p3
  %x4 = load i32, ptr addrspace(1) %p4
  %same_function = icmp eq ptr %function, @read
  %same_alias = icmp eq ptr addrspace(1) %p2, @again
  %same_unnamed = icmp eq ptr addrspace(1) %p3, @0
  %same_variables = and i1 %same_alias, %same_unnamed
  %same = and i1 %same_function, %same_variables
  %x5 = zext i1 %same to i32
  %v0 = insertelement <6 x i32> poison, i32 %x0, i32 0
  %v1 = insertelement <6 x i32> %v0, i32 %x1, i32 1
  %v2 = insertelement <6 x i32> %v1, i32 %x2, i32 2
  %v3 = insertelement <6 x i32> %v2, i32 %x3, i32 3
  %v4 = insertelement <6 x i32> %v3, i32 %x4, i32 4
  %v5 = insertelement <6 x i32> %v4, i32 %x5, i32 5
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 8
  store <6 x i32> %v5, ptr addrspace(1) %rest, align 4
  ret void
}
