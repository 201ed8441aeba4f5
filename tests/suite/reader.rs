//! Reading, verifying and printing IR.

use eggfold::ir::{Body, Kind, Module, Type, Value, verify};
use eggfold::text;
use eggfold::{amdgpu, ops};
use pretty_assertions::assert_eq;

use crate::support::{eggfold, llvm, parse, read};

fn reprint(source: &str) -> String {
    text::print(&parse(source))
}

fn first_body(module: &Module) -> &Body {
    module.definitions().next().unwrap().2
}

fn named<'a>(module: &'a Module, name: &str) -> &'a Value {
    let mut values = module.definitions().flat_map(|(_, _, body)| &body.values);
    values.find(|value| value.name.as_deref() == Some(name)).unwrap()
}

#[test]
fn printing_reaches_a_fixed_point_at_once() {
    let once = reprint(&read("inputs/everything.ll"));
    assert_eq!(reprint(&once), once);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_sees_the_same_module_after_printing_and_after_opt() {
    let canonical = |source: &str| {
        let printed = llvm("opt", &["-S"], source).success();
        // The order of predecessors in comments is that of their first mention.
        printed
            .lines()
            .map(|line| line.split("; preds").next().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let source = read("inputs/everything.ll");
    assert_eq!(canonical(&reprint(&source)), canonical(&source));
    assert_eq!(canonical(&eggfold(&["opt", "-"], &source).success()), canonical(&source));
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let source = read("inputs/everything.ll");
    let messy = format!("\u{feff}{}", source.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(reprint(&messy), reprint(&source));
}

#[test]
fn every_truncation_and_deletion_is_read_or_refused_without_a_panic() {
    let source = read("inputs/everything.ll");
    let mut refused = 0;
    for cut in (0..source.len() - 3).step_by(23) {
        for damaged in [source[..cut].to_owned(), [&source[..cut], &source[cut + 3..]].concat()] {
            match text::parse(&damaged) {
                Ok(module) => assert_eq!(text::parse(&text::print(&module)).err(), None),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 400, "{refused}");
}

#[test]
fn typed_pointers_become_opaque() {
    let source = "%list = type { [2 x %node]*, void (%list)* }
        %node = type { %list, i8 }
        @g = addrspace(1) global %node zeroinitializer
        define i32 addrspace(1)* @f(i32 (i8*)* %callee) {
          %r = call i32 %callee(i8* null)
          ret i32 addrspace(1)* bitcast (%node addrspace(1)* @g to i32 addrspace(1)*)
        }";
    let module = parse(source);
    assert_eq!(module.types.size_of(module.globals[0].variable().unwrap().ty), 24);
    assert!(text::print(&module).ends_with(
        "define ptr addrspace(1) @f(ptr %callee) {\n  %r = call i32 %callee(ptr null)\n  \
         ret ptr addrspace(1) @g\n}\n"
    ));
}

#[test]
fn sizes_follow_the_layout_which_is_amdgpus_by_default() {
    let global = "@g = external global { i8, ptr addrspace(3), i64, <3 x i32>, i1 }";
    let offsets = |header: &str| {
        let module = parse(&format!("{header}\n{global}"));
        let (types, ty) = (&module.types, module.globals[0].variable().unwrap().ty);
        ([1, 2, 3, 4].map(|field| types.member(ty, field).unwrap().1), types.size_of(ty))
    };
    assert_eq!(offsets(""), ([4, 8, 16, 32], 48));
    assert_eq!(offsets("target triple = \"x86_64--\""), ([8, 16, 32, 48], 64));
    assert_eq!(offsets("target datalayout = \"p3:16:16-v96:32\""), ([2, 4, 12, 24], 28));
}

#[test]
fn intrinsics_become_ops_unless_that_would_lose_something() {
    let module = parse(
        "define void @f(float %x, <2 x i16> %v, i1 %c, token %t) {
          %plain = call nsz fastcc float @llvm.fabs.f32(float %x)
          %unmangled = call float @llvm.amdgcn.rcp(float %x)
          %strict = call float @llvm.fabs.f32(float %x) strictfp
          %bundled = call i64 @llvm.amdgcn.ballot.i64(i1 %c) [ \"convergencectrl\"(token %t) ]
          %variable = call <2 x i16> @llvm.ctlz.v2i16(<2 x i16> %v, i1 %c)
          %lanes = bitcast <2 x i16> %v to float
          ret void
        }",
    );
    let op = |name| named(&module, name).op();
    assert_eq!(op("plain"), Some(ops::fabs::OP));
    assert_eq!(op("unmangled"), Some(amdgpu::ops::rcp::OP));
    assert_eq!(op("lanes"), Some(ops::reshape::OP));
    assert_eq!(["strict", "bundled", "variable"].map(op), [None; 3]);
}

#[test]
fn only_calls_that_are_known_to_be_harmless_are_removable() {
    let module = parse(
        "declare i8 @unknown()
        declare i8 @may_not_return() memory(none) nounwind
        declare i8 @reads() #0
        attributes #0 = { memory(argmem: read) nounwind willreturn }
        define void @f(ptr %p) {
          %unknown = call i8 @unknown()
          %endless = call i8 @may_not_return()
          %volatile = load volatile i8, ptr %p
          %ordered = load atomic i8, ptr %p acquire, align 1
          %reads = call i8 @reads()
          %sample = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1)
          %load = load i8, ptr %p
          ret void
        }",
    );
    let stays = |name| named(&module, name).has_side_effects();
    assert_eq!(["unknown", "endless", "volatile", "ordered"].map(stays), [true; 4]);
    assert_eq!(["reads", "sample", "load"].map(stays), [false; 3]);
    assert!(named(&module, "unknown").is_convergent());
}

#[test]
fn attributes_and_metadata_give_facts() {
    let module = parse(&read("inputs/everything.ll"));
    let (zeros, seen) = (named(&module, "zeros"), named(&module, "seen"));
    assert_eq!((zeros.op(), zeros.range()), (Some(ops::ctlz::OP), Some((0, 33))));
    assert_eq!((seen.range(), seen.is_noundef()), (Some((0, 10)), true));
    assert!(zeros.has_promises() && !named(&module, "sum").has_promises());
    let vectors = module[module.find("vectors").unwrap()].function().unwrap();
    assert_eq!(vectors.body.as_ref().unwrap().values.iter().find_map(Value::fpmath), Some(2.5));
    assert_eq!(module.flag("Debug Info Version"), Some(3));
}

#[test]
fn the_printer_declares_numbers_and_renames_what_a_pass_made() {
    let mut module = parse("define i8 @f(i8 %x, i8 %x.1, i8 %7) {\n ret i8 %7\n}");
    let body = module.body_mut(module.find("f").unwrap()).unwrap();
    let operands = [0, 2].map(eggfold::ir::ValueId::new);
    for name in [None, Some("x".into())] {
        let mut value = Value::new(Kind::Op(ops::umin::OP), Type::I8, &operands);
        value.name = name;
        let id = body.add(value);
        body[Body::ENTRY].instructions.insert(0, id);
    }
    assert_eq!(
        text::print(&module),
        "define i8 @f(i8 %x, i8 %x.1, i8 %0) {\n  %x.2 = call i8 @llvm.umin.i8(i8 %x, i8 %0)\n  \
         %2 = call i8 @llvm.umin.i8(i8 %x, i8 %0)\n  ret i8 %0\n}\n\ndeclare i8 @llvm.umin.i8(i8, i8)\n"
    );
}

#[test]
fn a_group_keeps_its_number_if_passed_through_text_refers_to_it() {
    assert_eq!(
        reprint(
            "declare void @f() cold\n@g = global i8 0 #0\nattributes #0 = { not_invented_yet }"
        ),
        "declare void @f() #1\n\n@g = global i8 0 #0\n\n\
         attributes #0 = { not_invented_yet }\nattributes #1 = { cold }\n"
    );
}

#[test]
fn the_verifier_catches_a_pass_that_removes_a_used_value() {
    let mut module = parse("define i8 @f(i8 %x) {\n %y = add i8 %x, 1\n ret i8 %y\n}");
    assert_eq!((verify(&module), first_body(&module).blocks.len()), (Ok(()), 1));
    module.body_mut(module.find("f").unwrap()).unwrap()[Body::ENTRY].instructions.remove(0);
    assert_eq!(verify(&module).unwrap_err().message, "in `@f`: `%y` is in no block");
}

#[test]
fn invalid_bodies_are_refused_with_position_and_cause() {
    let cases = [
        (
            "%y = add i8 %z, 1\n%z = add i8 %x, 1\nret i8 %y",
            "2:1: `%z` is used where it may not be defined yet",
        ),
        ("%y = add i8 %y, 1\nret i8 %y", "2:1: `%y` is used where it may not be defined yet"),
        ("%y = add i16 %x, 1", "2:14: `%x` has type `i8`, not `i16`"),
        ("%x = add i8 1, 1", "2:1: `%x` is defined twice"),
        ("ret i16 0", "2:1: what is returned has type `i16`, not `i8`"),
        ("%y = fadd i8 %x, %x\nret i8 %y", "2:1: `fadd` cannot take `i8`, `i8` and give `i8`"),
        ("%y = zext i8 %x to i4\nret i8 0", "2:1: `zext` cannot take `i8` and give `i4`"),
        ("%y = and nsw i8 %x, 1", "2:10: `nsw` is not a flag of this instruction"),
        (
            "%y = fneg float 0x3FB999999999999A",
            "2:17: `0x3FB999999999999A` is not exactly a `float`",
        ),
        ("%y = fneg float f0x3C00", "2:17: expected a value of type `float`, found `f0x3C00`"),
        ("%y = fneg half +snan(0x0)", "2:22: `0x0` is not the payload of such a NaN"),
        ("%y = frobnicate i8 %x", "2:6: expected an instruction, found `frobnicate`"),
        ("br label %nowhere", "2:10: `%nowhere` is not defined"),
        ("a:\nbr label %a", "3:1: nothing may branch to the entry block"),
        (
            "br label %a\na:\n%p = phi i8 [0, %a]\nret i8 0",
            "4:1: a phi needs one entry for each edge into its block",
        ),
        (
            "switch i8 %x, label %a [i8 1, label %a i8 1, label %a]\na:\nret i8 0",
            "2:1: cases must be distinct constants",
        ),
        ("%y = load i8, i8 %x\nret i8 %y", "2:1: the address must be a pointer"),
        ("%y = load i8, ptr null, align 3", "2:31: `3` is not a power of two up to 2^32"),
        ("%y = extractvalue {i8} poison, 1", "2:6: `{ i8 }` has no member 1"),
        ("%y = call i8 @g()", "2:14: `@g` is not defined"),
        ("ret i8 0, !dbg !9", "2:16: `!9` is not defined"),
        (
            "%y = add i8 %x, 1",
            "3:1: expected an instruction that ends the block, such as `ret` or `br`, found `}`",
        ),
    ];
    for (body, expected) in cases {
        let error = text::parse(&format!("define i8 @f(i8 %x) {{\n{body}\n}}")).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn what_is_too_large_or_too_deep_is_refused() {
    let nested =
        |open: &str, close: &str| format!("{}i8{}", open.repeat(100_000), close.repeat(100_000));
    let chain: String = (0..5000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    let expression = format!(
        "@g = global ptr {}null{}",
        "getelementptr (i8, ptr ".repeat(9999),
        ")".repeat(9999)
    );
    let cases = [
        (format!("@g = external global {}", nested("[1 x ", "]")), "nest at most 128 deep"),
        (format!("%t = type {}", nested("{", "}")), "nest at most 128 deep"),
        (chain + "%t5000 = type {}", "nest at most 128 deep"),
        (expression, "nest at most 128 deep"),
        ("%t = type { i8, [2 x %t] }".into(), "`%t` contains itself"),
        ("@g = external global i99999999999".into(), "an integer has 1 to 8388608 bits"),
        ("@g = external global <4000000000 x i8>".into(), "a vector has 1 to 1048576 lanes"),
        (
            (0..=text::MAX_GLOBALS).map(|n| format!("@{n}=")).collect(),
            "at most 262144 functions and variables",
        ),
        (
            format!("declare void @f({})", "i1,".repeat(text::MAX_ITEMS)),
            "at most 2097152 instructions and constants",
        ),
        ("define void @f() {\n ret void".into(), "`{` is still open at the end of the file"),
        ("attributes #0 = { a(#0) }".into(), "cannot stand here"),
    ];
    for (source, expected) in cases {
        let message = text::parse(&source).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

/// A module that is long enough for several threads, with `rare` in a few of its functions.
fn long_module(rare: &str) -> String {
    let function = |index: usize| {
        let rare =
            if index % 7 == 3 { rare.replace('N', &index.to_string()) } else { String::new() };
        let sums: String = (0..300).map(|it| format!("%s{it} = add i32 %x, {it}\n")).collect();
        format!("define i32 @f{index}(i32 %x) {{\nbr label %7\n7:\n{rare}\n{sums}ret i32 %s9\n}}\n")
    };
    (0..40).map(function).collect::<String>() + "attributes #3 = { nounwind }\n"
}

#[test]
fn reading_on_several_threads_gives_the_same_module_or_the_same_error() {
    let read = |source: &str, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| text::parse(source))
            .map(|it| (text::print(&it), format!("{:?}", it.globals)))
    };
    let rare_lines = [
        ("", true),
        ("%a = alloca [N x i8]\n%b = alloca {i32, i8}", true),
        ("%a = call i32 @llvm.unknown.N(i32 %x)", true),
        ("%a = ptrtoint ptr blockaddress(@f1, %7) to i32", true),
        ("invoke i32 @f0(i32 N) #3 to label %on unwind label %on\non:", true),
        ("%a = add i32 %missing.N, 1", false),
    ];
    for (rare, is_valid) in rare_lines {
        let source = long_module(rare);
        let alone = read(&source, 1);
        assert_eq!(alone.as_ref().err().is_none(), is_valid, "{rare}: {:?}", alone.as_ref().err());
        assert!(alone == read(&source, 3), "{rare}");
    }
}
