use eggfold_engine::op::Effect;
use eggfold_engine::text::parse;
use pretty_assertions::assert_eq;

use super::*;

fn prepared(text: &str) -> Outcome<Prepared> {
    let text = text.replace("global*", "ptr addrspace(1)").replace("local*", "ptr addrspace(3)");
    let module = parse(&text).unwrap();
    prepare(&module, module.find("f").unwrap(), &Subtarget::new("gfx900").unwrap(), Flags::NONE)
}

/// The memory ops of a kernel, with the type of what each loads or stores.
fn accesses(params: &str, code: &str) -> Vec<String> {
    let Prepared { body, .. } = prepared(&format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f({params}) {{ %id = call i32 @llvm.amdgcn.workitem.id.x() {code} ret void }}"
    ))
    .unwrap();
    let describe = |value: &Value| {
        let op = value.op().filter(|op| matches!(op.effect(), Effect::Reads | Effect::Writes))?;
        let data = value
            .operands
            .get(1)
            .filter(|_| value.ty == Type::VOID)
            .map_or(value.ty, |&data| body[data].ty);
        Some(format!("{op} {data}"))
    };
    body.values.iter().filter_map(describe).collect()
}

const NEIGHBOURS: &str = "%next = add nsw i32 %id, 1
    %a0 = getelementptr i32, global* %a, i32 %id  %a1 = getelementptr i32, global* %a, i32 %next
    %b0 = getelementptr i32, global* %b, i32 %id  %b1 = getelementptr i32, global* %b, i32 %next
    %x = load i32, global* %a0  store i32 %x, global* %b0  %y = load i32, global* %a1  store i32 %y, global* %b1";

#[test]
fn neighbouring_accesses_merge_unless_they_may_alias() {
    assert_eq!(
        accesses("global* noalias %a, global* %b", NEIGHBOURS),
        ["load_uniform <4 x i32>", "load_global <2 x i32>", "store_global <2 x i32>"]
    );
    assert_eq!(
        accesses("global* %a, global* %b", NEIGHBOURS)[1..],
        ["load_global i32", "store_global i32"].repeat(2)
    );
}

#[test]
fn a_load_stays_below_a_store_that_sinks() {
    let code = "%p = getelementptr i32, global* %a, i32 %id
        %p1 = getelementptr i32, global* %p, i32 1  %p2 = getelementptr i32, global* %p, i32 2
        store i32 %id, global* %p1  %x = load i32, global* %p  store i32 %x, global* %p2
        %y = load i16, global* %p1  store volatile i16 %y, global* %a";
    assert_eq!(
        accesses("global* %a", code)[1..4],
        ["load_global i32", "store_global <2 x i32>", "load_global i16"]
    );
}

#[test]
fn vector_loads_shrink_to_their_used_lanes_unless_volatile() {
    let code = |qualifier| {
        format!(
            "%p = getelementptr <4 x float>, global* %a, i32 %id  %v = load {qualifier} <4 x float>, global* %p
             %x = extractelement <4 x float> %v, i32 2  store float %x, global* %a"
        )
    };
    assert_eq!(accesses("global* %a", &code(""))[1], "load_global float");
    assert_eq!(accesses("global* %a", &code("volatile"))[1], "load_global <4 x i32>");
}

#[test]
fn memory_that_a_loop_writes_is_not_read_through_the_scalar_cache() {
    let code = "br label %l
        l: %x = load i32, global* %a  store i32 %x, global* %b  %c = icmp eq i32 %x, 0  br i1 %c, label %l, label %e
        e:";
    assert_eq!(accesses("global* %a, global* %b", code)[1], "load_global i32");
    assert_eq!(accesses("global* noalias %a, global* %b", code)[1], "load_uniform i32");
}

#[test]
fn distant_dwords_of_lds_go_in_pairs_even_through_flat_pointers() {
    let code = "%flat = addrspacecast local* %a to ptr  %p = getelementptr i32, ptr %flat, i32 %id
        %q = getelementptr i32, ptr %p, i32 256  %x = load i32, ptr %p  %y = load i32, ptr %q
        store i32 %y, ptr %p  store i32 %x, ptr %q";
    assert_eq!(
        accesses("local* %a", code)[1..],
        ["load_local_pair <2 x i32>", "store_local_pair i32"]
    );
}

#[test]
fn an_ordered_atomic_is_fenced_on_both_sides() {
    assert_eq!(
        accesses("global* %a", "%old = atomicrmw fmax global* %a, float 1.0 acq_rel")[2..],
        ["memory_fence void", "compare_swap_global i32", "memory_fence void"]
    );
}

#[test]
fn bytes_that_are_only_copied_stay_packed() {
    let text = "define amdgpu_kernel void @f(global* %p, <4 x i8> %v) { store <4 x i8> %v, global* %p  ret void }";
    assert!(prepared(text).unwrap().body.values.iter().all(|value| value.ty != Type::I8));
}

#[test]
fn what_cannot_be_compiled_is_named_unless_it_is_dead() {
    let refusal = |code: &str| {
        let text = format!(
            "declare void @g()  declare float @llvm.tan.f32(float)
             define void @f(global* %p, i32 %n) {{ {code} ret void }}"
        );
        prepared(&text).err().map(|error| error.what)
    };
    let tangent = "%t = call float @llvm.tan.f32(float 1.0)";
    assert_eq!(refusal(tangent), None);
    for (code, what) in [
        (&*format!("{tangent} store float %t, global* %p"), "the intrinsic `llvm.tan.f32`"),
        ("call void @g()", "a call to the undefined function `@g`"),
        ("call void asm sideeffect \"s_nop 0\", \"\"()", "inline assembly"),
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
    let [(_, a), (_, b)] = &contents(&module).unwrap().data[..] else {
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
fn a_load_after_a_flag_is_acquired_avoids_the_scalar_cache() {
    let last = |ordering: &str| {
        let code = format!(
            r#"%set = load atomic i32, local* %flag syncscope("workgroup") {ordering}, align 4
               %x = load i32, global* %a  %sum = add i32 %x, %set  store i32 %sum, local* %flag"#
        );
        accesses("global* %a, local* %flag", &code).into_iter().rev().nth(1).unwrap()
    };
    assert_eq!(last("monotonic"), "load_uniform i32");
    assert_eq!(last("acquire"), "load_global i32");
}

#[test]
fn copies_of_memory_count_against_the_limit_as_they_are_written_out() {
    let copy = "call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %b, i32 256, i1 false)\n";
    let text = format!("define void @f(ptr %a, ptr %b) {{ {} ret void }}", copy.repeat(5000));
    assert!(prepared(&text).unwrap_err().what.contains("copies of memory"));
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
    assert!(prepared(&text).unwrap_err().what.contains("instructions and phis"));
}
