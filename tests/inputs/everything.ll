; One of each construct that the reader models or passes through. Nothing here simplifies.
source_filename = "everything.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm "nop"

%later = type { %pair, [2 x %"odd name"] }
%pair = type <{ i8, i64 }>
%"odd name" = type { ptr, <3 x float> }
%hidden = type opaque

$once = comdat any

@0 = private unnamed_addr constant [6 x i8] c"a\22\5C\FF\0A\00", align 1
@table = internal global { i32, [2 x ptr] } { i32 -1, [2 x ptr] [ptr @0, ptr getelementptr inbounds (i8, ptr @ahead, i64 4)] }, section "data", align 16, !note !0
@ahead = dso_local thread_local(initialexec) global [4 x i32] zeroinitializer, comdat($once)
@outside = external hidden addrspace(270) externally_initialized global %hidden
@"caf\C3\A9 \FF" = weak_odr global i64 sub (i64 ptrtoint (ptr @0 to i64), i64 1) #2
@floats = constant { half, float, float, double, bfloat, fp128, x86_fp80 } { half 0xH7C01, float 0x7FF4000000000000, float -2.5e-1, double 0x3FB999999999999A, bfloat 0xR3F80, fp128 0xL00000000000000003FFF000000000000, x86_fp80 0xK3FFF8000000000000000 }
@wide = global i256 -57896044618658097711785492504343953926634992332820282019728792003956564819968
@targets = constant [2 x ptr] [ptr blockaddress(@jumps, %a), ptr blockaddress(@jumps, %b)]
@other = alias i32, getelementptr (i32, ptr @table, i64 1)
@picked = ifunc void (), ptr @resolver

declare !note !0 ptr @resolver_helper(ptr byval(%pair) align 8, ...) #0
declare i32 @personality(...)
declare float @llvm.fma.f32(float, float, float)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare void @llvm.assume(i1)

define internal ptr @resolver() #0 section "code" comdat($once) align 16 gc "shadow-stack" prefix i32 7 {
  %1 = call ptr (ptr, ...) @resolver_helper(ptr byval(%pair) align 8 @table, i128 -170141183460469231731687303715884105728, <2 x i1> <i1 true, i1 poison>)
  ret ptr %1
}

define fastcc noundef range(i32 0, -5) i32 @integers(i32 noundef signext %a, i32 %0, ptr captures(none) dereferenceable(8) %p) {
  %sum = add nuw nsw i32 %a, %0
  %quotient = sdiv exact i32 %sum, %a
  %narrow = trunc nuw i32 %quotient to i7
  %"wide one" = zext nneg i7 %narrow to i128
  store i128 %"wide one", ptr %p
  %less = icmp samesign ult i32 %quotient, %0
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %quotient, i32 %a)
  store { i32, i1 } %pair, ptr %p, align 4
  %zeros = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 noundef %quotient, i1 false) #1
  %chosen = select i1 %less, i32 %zeros, i32 %0, !prof !1
  %frozen = freeze i32 %chosen
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  %asm = call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %frozen)
  ret i32 %asm
}

define <2 x i64> @vectors(<4 x float> %v, float %x, i32 %i, <2 x ptr> %ps, ptr %out) {
  %fused = call nnan contract float @llvm.fma.f32(float %x, float %x, float 0x3FB99999A0000000)
  %quotient = fdiv fast float %fused, %x, !fpmath !2
  %set = insertelement <4 x float> %v, float %quotient, i32 %i
  %mixed = shufflevector <4 x float> %set, <4 x float> splat (float 1.0), <4 x i32> <i32 0, i32 poison, i32 5, i32 2>
  %compared = fcmp nsz uge <4 x float> %mixed, %v
  store <4 x i1> %compared, ptr %out, align 1
  %addresses = getelementptr nuw %later, <2 x ptr> %ps, i32 %i, i32 1, <2 x i64> <i64 0, i64 1>
  store <2 x ptr> %addresses, ptr %out, align 16
  %reshaped = bitcast <4 x float> %mixed to <2 x i64>
  ret <2 x i64> %reshaped
}

define <vscale x 2 x i1> @passed_through(i256 %a, <vscale x 2 x bfloat> %b, ptr %p, float %x) strictfp {
  %product = mul nsw i256 %a, 340282366920938463463374607431768211456 ; 2 to the 128
  %low = trunc i256 %product to i32
  store i32 %low, ptr %p, align 4
  %next = va_arg ptr %p, i32
  %strict = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %less = fcmp olt <vscale x 2 x bfloat> %b, zeroinitializer
  ret <vscale x 2 x i1> %less
}

define { i32, i1 } @memory(ptr %p, i32 %n, ptr %f) {
  %slots = alloca %later, i32 %n, align 32
  %old = atomicrmw volatile uinc_wrap ptr %slots, i32 %n syncscope("agent") acq_rel, align 4
  fence syncscope("workgroup") release
  %seen = load atomic volatile i32, ptr %p acquire, align 4, !range !3, !noundef !0
  store atomic i32 %old, ptr %p seq_cst, align 4
  %result = cmpxchg weak ptr %p, i32 %seen, i32 %n monotonic monotonic
  %first = extractvalue { i32, i1 } %result, 0
  %called = notail call i32 %f(i32 inreg %first)
  %both = insertvalue { i32, i1 } %result, i32 %called, 0
  ret { i32, i1 } %both
}

define i32 @jumps(i32 %x, ptr %where) personality ptr @personality {
  br label %head
done:
  ret i32 %count
head:
  %count = phi i32 [ 0, %0 ], [ %next, %a ], [ %x, %b ], [ %x, %b ]
  %next = invoke i32 (...) @personality(i32 %count) #1
          to label %jump unwind label %pad
jump:
  indirectbr ptr %where, [label %a, label %b]
a:
  br label %head
b:
  switch i32 %next, label %done [
    i32 1, label %head
    i32 2, label %head
    i32 3, label %never
  ]
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
}

define i32 @debugged(i32 %x) !dbg !6 {
    #dbg_value(i32 %x, !8, !DIExpression(), !9)
  %y = mul i32 %x, %x, !dbg !9
    #dbg_value(!DIArgList(i32 %x, i32 %y), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !9)
  ret i32 %y, !dbg !9
}

attributes #0 = { nounwind memory(argmem: read) alignstack=16 uwtable(sync) "frame-pointer"="all" "bare" }
attributes #1 = { cold }
attributes #2 = { "data-section"="d" }

!llvm.module.flags = !{!4}
!llvm.dbg.cu = !{!5}

!0 = !{}
!1 = !{!"branch_weights", i32 1, i32 9}
!2 = !{float 2.5}
!3 = !{i32 0, i32 10}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DICompileUnit(language: DW_LANG_C99, file: !7, emissionKind: FullDebug)
!6 = distinct !DISubprogram(name: "debugged; {", file: !7, type: !DISubroutineType(types: !0), unit: !5, spFlags: DISPFlagDefinition | DISPFlagOptimized)
!7 = !DIFile(filename: "everything.c", directory: "/")
!8 = !DILocalVariable(name: "x", scope: !6, file: !7)
!9 = !DILocation(line: 1, column: 2, scope: !6)
