//! Tests of the prepare stage. Each takes a small module of IR, and checks the bytes of its
//! variables, or the reason or the limit for which it is refused.

use eggfold_engine::text::parse;
use pretty_assertions::assert_eq;

use super::*;

fn prepared(text: &str) -> Outcome<Prepared> {
    let text = text.replace("global*", "ptr addrspace(1)").replace("local*", "ptr addrspace(3)");
    let module = parse(&text).unwrap();
    prepare(
        &module,
        &CallGraph::new(&module),
        module.find("f").unwrap(),
        &Subtarget::new("gfx900").unwrap(),
        <_>::default(),
        Flags::NONE,
    )
}

#[test]
fn what_cannot_be_compiled_is_named_unless_it_is_dead() {
    let refusal = |code: &str| {
        let text = format!(
            "declare void @g(...)  declare float @llvm.tan.f32(float)
             define void @f(global* %p, i32 %n) {{ {code} ret void }}"
        );
        prepared(&text).err().map(|error| error.what)
    };
    let tangent = "%t = call float @llvm.tan.f32(float 1.0)";
    assert_eq!(refusal(tangent), None);
    for (code, what) in [
        (&*format!("{tangent} store float %t, global* %p"), "the intrinsic `llvm.tan.f32`"),
        ("call void (...) @g()", "the variadic call to `@g`"),
        ("call void asm \"\", \"m\"(i32 %n)", "the constraint `m` in inline assembly"),
        (
            "%v = load i256, global* %p  %q = udiv i256 %v, 3  store i256 %q, global* %p",
            "this `udiv` on `i256`",
        ),
    ] {
        assert_eq!(refusal(code).as_deref(), Some(what));
    }
}

#[test]
fn variables_get_their_bytes_and_relocations() {
    let module = parse(
        "@a = addrspace(4) constant { i8, <2 x i16> } { i8 1, <2 x i16> <i16 2, i16 -1> }
         @b = addrspace(1) global ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @a, i64 3)",
    )
    .unwrap();
    let [(_, a), (_, b)] = &contents(&module, &CallGraph::new(&module)).unwrap().data[..] else {
        panic!("not two variables")
    };
    assert_eq!(a.bytes, [1, 0, 0, 0, 2, 0, 255, 255]);
    assert_eq!((&*b.relocations[0].symbol, b.relocations[0].addend, b.writable), ("a", 6, true));
}

#[test]
fn a_function_that_would_expand_past_the_limit_is_refused() {
    let chain = |op: &str| {
        let step = |n| format!("%v{} = {op} <2047 x i64> %v{n}, %v0\n", n + 1);
        let steps: String = (0..6).map(step).collect();
        prepared(&format!(
            "define void @f(global* %p) {{ %v0 = load <2047 x i64>, global* %p
             {steps} store <2047 x i64> %v6, global* %p  ret void }}"
        ))
    };
    assert!(chain("add").is_ok());
    assert!(chain("sdiv").unwrap_err().what.contains("which is over 524288"));
}

#[test]
fn copies_of_a_large_aggregate_count_against_a_limit() {
    let step = |n| format!("%v{} = insertvalue [60000 x i32] %v{n}, i32 0, 1\n", n + 1);
    let steps: String = (0..300).map(step).collect();
    let text = format!("define void @f([60000 x i32] %v0) {{ {steps} ret void }}");
    assert!(prepared(&text).unwrap_err().what.contains("lanes and members"));
}

#[test]
fn copies_of_memory_count_against_the_limit_as_they_are_written_out() {
    let copy = "call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %b, i32 256, i1 false)\n";
    let text = format!("define void @f(ptr %a, ptr %b) {{ {} ret void }}", copy.repeat(5000));
    assert!(prepared(&text).unwrap_err().what.contains("over a million instructions"));
}

#[test]
fn the_phis_of_stack_slots_count_against_the_limit() {
    let level =
        |n| format!("b{n}: br i1 %c, label %b{0}, label %e{n}  e{0}: br label %e{n}\n", n + 1);
    let text = format!(
        "define void @f(i1 %c, ptr %p) {{ %a = alloca <2000 x i32>, addrspace(5)  br label %b0 {}
         b600: store <2000 x i32> zeroinitializer, ptr addrspace(5) %a  br label %e600
         e0: %v = load <2000 x i32>, ptr addrspace(5) %a  store <2000 x i32> %v, ptr %p  ret void }}",
        (0..600).map(level).collect::<String>()
    );
    assert!(prepared(&text).unwrap_err().what.contains("over a million instructions"));
}
