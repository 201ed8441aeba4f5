//! Runs the passes of a back end on small functions, and compares their results in the interpreter.

use std::fmt::Write;

use crate::cfg::{Cfg, Loops};
use crate::codegen::*;
use crate::interpret::Interpreter;
use crate::ir::{Body, Constant, Kind, Module};
use crate::op::{FirstChoice, Flags};
use crate::text::parse;
use crate::transform::*;
use crate::verify::verify_body;

/// Runs every pass on `@f(i32) -> i32`, checks that its results stay, and gives the new body.
fn transformed(text: &str) -> Body {
    let module = parse(text).unwrap();
    let id = module.find("f").unwrap();
    let function = module[id].function().unwrap();
    let mut body = scalarize(&module, &expand_calls(&module, id, Flags::NONE).unwrap()).unwrap();
    lower_switches(&mut body);
    promote_allocas(&mut body, &module.types).unwrap();
    remove_dead(&mut body);
    simplify_flow(&mut body);
    normalize_loops(&mut body, &[function.result]).unwrap();
    assert_eq!(compact(&mut body), [0], "{text}");
    verify_body(&module, function, &body).unwrap_or_else(|error| panic!("{error}\n{text}"));

    let mut after = module.clone();
    *after.body_mut(id).unwrap() = body.clone();
    for argument in [0, 1, 2, 3, 7, 18, 0x1234_5677, 0xfedc_ba98] {
        let run = |module: &Module| {
            Interpreter::new(module)
                .call(id, &[Constant::Bits(argument)], &mut FirstChoice)
                .unwrap()
        };
        assert_eq!(run(&after), run(&module), "on {argument}:\n{text}");
    }
    body
}

fn uses_memory(body: &Body) -> bool {
    body.values.iter().any(|value| matches!(value.kind, Kind::Load(_) | Kind::Store(_)))
}

/// Blocks that mix two stack slots and go anywhere, until their fuel runs out.
fn tangle(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut below = move |bound: u64| random.u64(..bound);
    let count = 2 + below(7);
    let mut text = String::from(
        "define i32 @f(i32 %x) {
           %s0 = alloca i32, addrspace(5)  %s1 = alloca i32, addrspace(5)  %fuel = alloca i32, addrspace(5)
           store i32 %x, ptr addrspace(5) %s0  store i32 9, ptr addrspace(5) %s1
           store i32 12, ptr addrspace(5) %fuel
           switch i32 %x, label %b0 [ i32 1, label %b1 ]\n",
    );
    for b in 0..count {
        let (from, to, factor) = (below(2), below(2), below(1000) * 2 + 3);
        let cases: String =
            (0..below(10)).map(|case| format!("i32 {case}, label %b{} ", below(count))).collect();
        let (default, onward) = (below(count), below(count));
        let end = match below(4) {
            0 => format!("br label %b{default}"),
            1 => format!(
                "%c{b} = icmp ult i32 %k{b}, 8  br i1 %c{b}, label %b{default}, label %b{onward}"
            ),
            _ => format!("switch i32 %k{b}, label %b{default} [ {cases}]"),
        };
        writeln!(
            text,
            "b{b}: %v{b} = load i32, ptr addrspace(5) %s{from}  %m{b} = mul i32 %v{b}, {factor}
               store i32 %m{b}, ptr addrspace(5) %s{to}  %k{b} = lshr i32 %m{b}, 28
               %f{b} = load i32, ptr addrspace(5) %fuel  %g{b} = sub i32 %f{b}, 1
               store i32 %g{b}, ptr addrspace(5) %fuel  %z{b} = icmp eq i32 %g{b}, 0
               br i1 %z{b}, label %r{b}, label %n{b}
             n{b}: {end}
             r{b}: %w{b} = load i32, ptr addrspace(5) %s0  %y{b} = add i32 %w{b}, %m{b}
               %u{b} = xor i32 %y{b}, %x  ret i32 %u{b}"
        )
        .unwrap();
    }
    text + "}"
}

fn assert_loops_are_normal(body: &Body) {
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    assert!(loops.is_reducible());
    assert_eq!(body.values.iter().filter(|value| value.kind == Kind::Return).count(), 1);
    for id in loops.ids() {
        let &[preheader, latch] = cfg.predecessors(loops.header(id)) else {
            panic!("not two edges")
        };
        assert!(body.successors(preheader).len() == 1 && loops.contains(id, latch));
        for block in body.block_ids().filter(|&block| !loops.contains(id, block)) {
            let inside =
                cfg.predecessors(block).iter().filter(|&&from| loops.contains(id, from)).count();
            assert!(inside == 0 || inside == cfg.predecessors(block).len(), "a shared exit");
            let is_inner = |value| {
                body.block_ids()
                    .any(|home| loops.contains(id, home) && body[home].instructions.contains(value))
            };
            for &user in &body[block].instructions {
                let closes = inside > 0 && matches!(body[user].kind, Kind::Phi(_));
                assert!(closes || !body[user].operands.iter().any(is_inner), "an open loop");
            }
        }
    }
}

#[test]
fn tangled_control_flow_becomes_closed_reducible_loops_without_memory() {
    for seed in 0..150 {
        let body = transformed(&tangle(seed));
        assert!(!uses_memory(&body));
        assert_loops_are_normal(&body);
    }
}

#[test]
fn an_endless_loop_gets_an_exit() {
    assert_loops_are_normal(&transformed(
        "define i32 @f(i32 %x) {
           %c = icmp eq i32 %x, 99  br i1 %c, label %spin, label %done
         spin: br label %spin
         done: ret i32 %x }",
    ));
}

#[test]
fn slots_are_promoted_through_mixed_types_pointers_and_calls() {
    let body = transformed(
        "define i32 @swap(ptr addrspace(5) byval({i16, i16}) %p) {
           %v = load <2 x i16>, ptr addrspace(5) %p, align 2
           %w = shufflevector <2 x i16> %v, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
           store <2 x i16> %w, ptr addrspace(5) %p, align 2
           %r = load i32, ptr addrspace(5) %p, align 2  ret i32 %r }
         define i32 @f(i32 %x) {
           %s = alloca i32, addrspace(5)  %holder = alloca ptr, addrspace(5)
           %flat = addrspacecast ptr addrspace(5) %s to ptr  store ptr %flat, ptr addrspace(5) %holder
           %p = load ptr, ptr addrspace(5) %holder  %real = bitcast i32 %x to float  store float %real, ptr %p
           %byte = getelementptr i8, ptr %p, i32 1  store i8 7, ptr %byte
           %a = call i32 @swap(ptr addrspace(5) byval({i16, i16}) %s)  %b = load i32, ptr addrspace(5) %s
           %r = sub i32 %a, %b  ret i32 %r }",
    );
    assert!(!uses_memory(&body));
}

#[test]
fn only_a_small_array_is_indexed_by_selects() {
    let array = |length: u32| {
        transformed(&format!(
            "declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
             define i32 @f(i32 %x) {{
               %a = alloca [{length} x i32], addrspace(5)
               call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %a, i8 5, i32 {}, i1 false)
               %i = and i32 %x, 3  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i  store i32 %x, ptr addrspace(5) %p
               %j = lshr i32 %x, 31  %k = add nuw i32 %j, 2  %q = getelementptr i32, ptr addrspace(5) %a, i32 %k
               %r = load i32, ptr addrspace(5) %q  ret i32 %r }}",
            length * 4
        ))
    };
    assert!(!uses_memory(&array(4)) && uses_memory(&array(100)));
}

#[test]
fn overlapping_moves_of_any_length_go_the_right_way() {
    for (target, source) in [("%a", "%b"), ("%b", "%a")] {
        let bytes: String = (0..64).map(|index| format!("\\{:02x}", index * 3)).collect();
        transformed(&format!(
            "declare void @llvm.memmove.p5.p5.i32(ptr addrspace(5), ptr addrspace(5), i32, i1)
             define i32 @f(i32 %x) {{
               %a = alloca [64 x i8], addrspace(5)  store [64 x i8] c\"{bytes}\", ptr addrspace(5) %a
               %b = getelementptr i8, ptr addrspace(5) %a, i32 3  %n = urem i32 %x, 61
               call void @llvm.memmove.p5.p5.i32(ptr addrspace(5) {target}, ptr addrspace(5) {source}, i32 %n, i1 false)
               %v = load <16 x i32>, ptr addrspace(5) %a, align 1
               %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %v)  ret i32 %r }}
             declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)"
        ));
    }
}

#[test]
fn lanes_and_members_keep_their_places() {
    let body = transformed(
        "declare {<2 x i16>, <2 x i1>} @llvm.uadd.with.overflow.v2i16(<2 x i16>, <2 x i16>)
         define i32 @f(i32 %x) {
           %v = bitcast i32 %x to <2 x i16>  %i = and i32 %x, 1
           %o = call {<2 x i16>, <2 x i1>} @llvm.uadd.with.overflow.v2i16(<2 x i16> %v, <2 x i16> <i16 -3, i16 999>)
           %sum = extractvalue {<2 x i16>, <2 x i1>} %o, 0  %over = extractvalue {<2 x i16>, <2 x i1>} %o, 1
           %kept = select <2 x i1> %over, <2 x i16> %sum, <2 x i16> %v  %e = extractelement <2 x i16> %sum, i32 %i
           %j = xor i32 %i, 1  %put = insertelement <2 x i16> %kept, i16 %e, i32 %j
           %nibbles = bitcast <2 x i16> %put to <8 x i4>  %more = add <8 x i4> %nibbles, splat (i4 3)
           %r = bitcast <8 x i4> %more to i32  ret i32 %r }",
    );
    assert!(body.values.iter().all(|value| value.ty.lanes().is_none() && !value.ty.is_compound()));
}

#[test]
fn recursion_is_refused_by_name() {
    let module = parse(
        "define void @f() { call void @g() ret void } define void @g() { call void @f() ret void }",
    )
    .unwrap();
    let error = expand_calls(&module, module.find("f").unwrap(), Flags::NONE).unwrap_err();
    assert_eq!(error.to_string(), "the recursive call to `@f` is not supported");
}
