; Debug information gives each instruction the line that it came from, also after inlining.
; has: \.file 1 "/src" "k\\042\.cl"\n\t\.file 2 "/include" "square\.h"\n
; @f has: \A\t\.loc 1 10 0\n
; @f has: \.loc 1 11 5\n(\t[^.\n]*\n)*\t(flat|global)_load_
; @f has: \.loc 2 2 12\n(\t[^.\n]*\n)*\tv_mul_lo_u32
; @f has: \.loc 1 13 7\n(\t[^.\n]*\n)*\t(flat|global)_store_
; @plain count 1: \.loc
; @plain has: \A\t\.loc 1 0 0\n
; has: \.section \.debug_info,.*\.asciz "f"\n.*\.asciz "plain"\n
; launch: {"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": [3, 5]}], "expect": [[9, 25]]}
define amdgpu_kernel void @f(ptr addrspace(1) %p) !dbg !5 {
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !DILocation(line: 0, scope: !5)
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %id, !dbg !8
  %x = load i32, ptr addrspace(1) %own, !dbg !8
    #dbg_value(i32 %x, !11, !DIExpression(), !8)
  %y = call i32 @square(i32 %x), !dbg !DILocation(line: 12, column: 9, scope: !5)
  store i32 %y, ptr addrspace(1) %own, !dbg !9
  ret void, !dbg !DILocation(line: 14, column: 1, scope: !5)
}

define internal i32 @square(i32 %x) !dbg !6 {
  %y = mul i32 %x, %x, !dbg !7
  ret i32 %y, !dbg !7
}

define void @plain() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k\22.cl", directory: "/src")
!2 = !DIFile(filename: "/include/square.h", directory: "/src")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 10, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "square", scope: !2, file: !2, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 2, column: 12, scope: !6)
!8 = !DILocation(line: 11, column: 5, scope: !5)
!9 = !DILocation(line: 13, column: 7, scope: !10)
!10 = distinct !DILexicalBlock(scope: !5, file: !1, line: 13, column: 3)
!11 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 11)
