//! Plain functions in the interpreter: poison, undef, memory and calls.

use eggfold::interpret::RunErrorKind;
use eggfold::semantics::{Bits, Choices};
use pretty_assertions::assert_eq;

use crate::support::{call, call_with, parse};

/// The result of a body that defines `%r`, or the message that stops it.
fn outcome(ty: &str, body: &str) -> String {
    let module = parse(&format!(
        "@table = constant [3 x i16] [i16 1, i16 2, i16 3]
        @pointer = global ptr getelementptr (i16, ptr @table, i64 2)
        define ptr @leak() {{\n %slot = alloca i8\n ret ptr %slot\n}}
        define i8 @strict(i8 noundef %x) {{\n ret i8 %x\n}}
        define {ty} @f() {{\n %p = alloca [8 x i8], align 8\n{body}\n ret {ty} %r\n}}"
    ));
    call(&module, "f()").unwrap_or_else(|error| error.message)
}

/// Each case is a type, a body and its outcome.
#[track_caller]
fn assert_outcomes(cases: &[(&str, &str, &str)]) {
    for &(ty, body, expected) in cases {
        assert_eq!(outcome(ty, body), expected, "{body}");
    }
}

#[test]
fn poison_spreads_by_lane_and_by_byte() {
    let cases = [
        (
            "<2 x i8>",
            "%r = add nuw <2 x i8> <i8 1, i8 255>, splat (i8 1)",
            "<2 x i8> <i8 2, i8 poison>",
        ),
        ("i8", "%r = select i1 true, i8 3, i8 poison", "i8 3"),
        ("i8", "%r = select npo i1 true, i8 3, i8 poison", "i8 poison"),
        ("i8", "%r = extractelement <2 x i8> <i8 1, i8 2>, i32 2", "i8 poison"),
        (
            "<2 x i16>",
            "%r = bitcast <4 x i8> <i8 1, i8 2, i8 poison, i8 4> to <2 x i16>",
            "<2 x i16> <i16 513, i16 poison>",
        ),
        (
            "i8",
            "store <2 x i8> <i8 poison, i8 7>, ptr %p\n%q = getelementptr i8, ptr %p, i8 1\n%r = load i8, ptr %q",
            "i8 7",
        ),
        ("i16", "store <2 x i8> <i8 poison, i8 7>, ptr %p\n%r = load i16, ptr %p", "i16 poison"),
        ("ptr", "%r = getelementptr inbounds i8, ptr %p, i8 9", "ptr poison"),
        ("i8", "%r = call range(i8 0, 3) i8 @llvm.ctpop.i8(i8 15)", "i8 poison"),
        ("float", "%r = call float @llvm.fabs.f32(float nofpclass(zero) -0.0)", "float poison"),
        ("{ i8, i8 }", "%r = freeze { i8, i8 } { i8 poison, i8 4 }", "{ i8, i8 } { i8 0, i8 4 }"),
    ];
    assert_outcomes(&cases);
}

#[test]
fn memory_holds_values_as_the_layout_says() {
    let cases = [
        ("i8", "%r = load i8, ptr %p", "i8 undef"),
        ("i16", "%q = load ptr, ptr @pointer\n%r = load i16, ptr %q", "i16 3"),
        (
            "i8",
            "store <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0>, ptr %p\n%r = load i8, ptr %p",
            "i8 13",
        ),
        (
            "<2 x i12>",
            "store i24 u0x123456, ptr %p\n%r = load <2 x i12>, ptr %p",
            "<2 x i12> <i12 1110, i12 291>",
        ),
        (
            "i32",
            "store { i8, i32 } { i8 1, i32 9 }, ptr %p\n%s = load [2 x i32], ptr %p\n%r = extractvalue [2 x i32] %s, 1",
            "i32 9",
        ),
        (
            "i32",
            "call void @llvm.memset.p0.i8(ptr %p, i8 1, i8 8, i1 0)\ncall void @llvm.memcpy.p0.p0.i8(ptr %p, ptr @table, i8 2, i1 0)\n%r = load i32, ptr %p",
            "i32 16842753",
        ),
        (
            "i8",
            "store i8 5, ptr %p\n%o = atomicrmw uinc_wrap ptr %p, i8 5 monotonic\n%r = load i8, ptr %p",
            "i8 0",
        ),
        (
            "{ i8, i1 }",
            "store i8 5, ptr %p\n%r = cmpxchg ptr %p, i8 4, i8 6 monotonic monotonic",
            "{ i8, i1 } { i8 5, i1 false }",
        ),
        (
            "{ i8, i1 }",
            "%r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 200, i8 57)",
            "{ i8, i1 } { i8 1, i1 true }",
        ),
        ("i8", "%r = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -2, i8 3>)", "i8 -2"),
    ];
    assert_outcomes(&cases);
}

#[test]
fn undefined_behaviour_is_a_fault_that_names_its_cause() {
    let cases = [
        ("%r = udiv i8 1, 0", "`udiv` of 1 and 0"),
        ("%r = sdiv i8 -128, -1", "`sdiv` of -128 and -1"),
        ("br i1 poison, label %a, label %a\na:\n%r = add i8 0, 0", "a branch on poison or undef"),
        ("%r = load i8, ptr null", "a read at 0x0, where there is no object"),
        (
            "%q = getelementptr i8, ptr %p, i8 8\n%r = load i8, ptr %q",
            "a read of 1 bytes out of bounds, at offset 8 of an object of 8 bytes",
        ),
        (
            "%q = getelementptr i8, ptr %p, i8 1\n%r = load i8, ptr %q, align 2",
            "a read of 1 bytes at offset 1, which is not aligned to 2",
        ),
        ("%r = atomicrmw xchg ptr @table, i8 1 monotonic", "a write of 1 bytes to constant memory"),
        (
            "%q = call ptr @leak()\n%r = load i8, ptr %q",
            "a read of 1 bytes after the object's lifetime",
        ),
        ("%r = call i8 @strict(i8 poison)", "a `noundef` value is poison"),
        ("%r = load i8, ptr %p, !noundef !{}", "a `noundef` value is undef"),
        ("%r = call i8 @strict(i16 0)", "the call does not fit `@strict`"),
        ("call void @llvm.assume(i1 false)\n%r = add i8 0, 0", "an assumption does not hold"),
    ];
    for (body, expected) in cases {
        assert_eq!(outcome("i8", body), format!("undefined behaviour: {expected}"));
    }
}

struct Counting(u128);

impl Choices for Counting {
    fn choose(&mut self, width: u32) -> Bits {
        self.0 += 1;
        Bits::new(width, self.0)
    }
}

#[test]
fn undef_differs_at_each_use_until_it_is_frozen() {
    let module = parse(
        "define i8 @bare(i8 %x) {\n %r = sub i8 %x, %x\n ret i8 %r\n}
        define i8 @frozen(i8 %x) {\n %y = freeze i8 %x\n %r = sub i8 %y, %y\n ret i8 %r\n}",
    );
    assert_eq!(call_with(&module, "bare(undef)", &mut Counting(0)).unwrap(), "i8 -1");
    assert_eq!(call_with(&module, "frozen(undef)", &mut Counting(0)).unwrap(), "i8 0");
}

#[test]
fn phis_read_before_any_is_written() {
    let module = parse(
        "define i8 @f(i8 %n) {
          br label %loop
        loop:
          %a = phi i8 [ 1, %0 ], [ %b, %loop ]
          %b = phi i8 [ 2, %0 ], [ %a, %loop ]
          %i = phi i8 [ 0, %0 ], [ %next, %loop ]
          %next = add i8 %i, 1
          %again = icmp ult i8 %i, %n
          br i1 %again, label %loop, label %done
        done:
          ret i8 %b
        }",
    );
    assert_eq!(["f(1)", "f(2)"].map(|it| call(&module, it).unwrap()), ["i8 1", "i8 2"]);
}

#[test]
fn what_never_ends_or_is_too_large_reaches_a_limit() {
    let module = parse(
        "define void @spin() {\n br label %a\na:\n br label %a\n}
        define void @recurse() {\n call void @recurse()\n ret void\n}
        define void @hoard() {\n %p = alloca [99999999999 x i64]\n ret void\n}",
    );
    for function in ["spin()", "recurse()", "hoard()"] {
        assert_eq!(call(&module, function).unwrap_err().kind, RunErrorKind::Limit, "{function}");
    }
}

#[test]
fn what_has_no_meaning_is_named() {
    assert_eq!(
        outcome("i8", "%r = call i8 @llvm.mystery()"),
        "the interpreter does not support `llvm.mystery`"
    );
}

#[test]
fn amdgcn_intrinsics_have_their_meanings() {
    let cases = [
        ("i32", "ubfe.i32(i32 u0xabcd, i32 4, i32 8)", "i32 188"),
        ("i32", "sbfe.i32(i32 u0xabcd, i32 4, i32 8)", "i32 -68"),
        ("i32", "sbfe.i32(i32 -1, i32 4, i32 32)", "i32 0"),
        ("i32", "mul.i24.i32(i32 u0x7fffffff, i32 3)", "i32 -3"),
        ("i32", "perm(i32 u0x80706050, i32 u0x40302010, i32 u0x0c0b0500)", "i32 16736272"),
        ("float", "fract.f32(float 0xBE00000000000000)", "float 0x3FEFFFFFE0000000"),
        ("float", "fmul.legacy(float -0.0, float 0x7FF0000000000000)", "float 0.000000e+00"),
        ("float", "rcp.f32(float 0x3800000000000000)", "float 0x7FF0000000000000"),
        ("float", "fmed3.f32(float 5.0, float 1.0, float 3.0)", "float 3.000000e+00"),
    ];
    for (ty, callee, expected) in cases {
        assert_eq!(
            outcome(ty, &format!("%r = call {ty} @llvm.amdgcn.{callee}")),
            expected,
            "{callee}"
        );
    }
}
