//! Experiments on the back end: plain rewrites, hooks, and choices that are made outside.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::egg::rewrite;
use eggfold::rule::RuleFilter;
use serde_json::{Value as Json, json};

use crate::support::{Outcome, eggfold, parse};

const TIMES_FIVE: &str = "define i32 @f(i32 %x) {\n %y = mul i32 %x, 5\n ret i32 %y\n}";

fn compiler() -> Compiler {
    Compiler::new(Subtarget::new("gfx1100").unwrap(), &RuleFilter::new()).unwrap()
}

#[test]
fn a_plain_rewrite_reaches_the_assembly() {
    // `x * x + x` is even, which no built-in rule knows.
    let module = parse(
        "define i32 @f(i32 noundef %x) {
           %a = mul i32 %x, %x
           %b = add i32 %a, %x
           %even = and i32 %b, 1
           ret i32 %even
         }",
    );
    let parity =
        rewrite!("parity"; "(and:i32 (add:i32 ?x (mul:i32 ?x ?x)) 1:i32)" => "(xor:i32 ?x ?x)");
    assert!(compiler().compile(&module).unwrap().assembly.contains("v_and_b32"));
    assert!(
        !compiler().rewrites([parity]).compile(&module).unwrap().assembly.contains("v_and_b32")
    );
}

#[test]
fn a_hook_sees_the_whole_e_graph_and_changes_nothing() {
    let size = Arc::new(AtomicUsize::new(0));
    let seen = size.clone();
    let watched = compiler().hook(move |_, function| {
        assert_eq!(function.egraph().total_size(), function.graph().node_count());
        seen.store(function.egraph().total_size(), Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    let [plain, watched] = [compiler(), watched].map(|it| it.compile(&parse(TIMES_FIVE)).unwrap());
    assert_eq!(plain.assembly, watched.assembly);
    assert!(size.load(Ordering::Relaxed) >= 3);
}

fn compile_choosing(choices: &Json) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("choices.json");
    std::fs::write(&file, choices.to_string()).unwrap();
    eggfold(&["compile", "-", "--mcpu", "gfx1100", "--choices", file.to_str().unwrap()], TIMES_FIVE)
}

#[test]
fn choices_on_the_export_are_compiled() {
    let export = eggfold(&["graph", "-", "--mcpu", "gfx1100", "--format", "json"], TIMES_FIVE);
    let export: Json = serde_json::from_str(&export.success()).unwrap();
    let nodes = export["nodes"].as_object().unwrap();
    let leads_to_product = |node: &Json| {
        let target = || nodes[node["children"][0].as_str().unwrap()]["op"].as_str().unwrap();
        node["op"] == "refines" && target().starts_with("v_mul_lo_u32")
    };
    let (name, edge) = nodes.iter().find(|(_, node)| leads_to_product(node)).unwrap();
    let class = edge["eclass"].as_str().unwrap();
    assert!(!compile_choosing(&json!({"choices": {}})).success().contains("v_mul_lo_u32"));
    assert!(
        compile_choosing(&json!({"choices": {class: name}})).success().contains("v_mul_lo_u32")
    );

    for (choices, complaint) in [
        (json!({"choices": {class: "9999"}}), "is not in that class"),
        (json!({"choices": {class: "nonsense"}}), "has no node"),
        (json!({"function": "g", "choices": {}}), "no function `@g`"),
    ] {
        let outcome = compile_choosing(&choices);
        assert!(outcome.status == 2 && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
}
