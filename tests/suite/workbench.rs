//! Explanations, exports, reports, experiments, and our rules beside egg's.

use eggfold::amdgpu::Compiler;
use eggfold::egg::{Runner, rewrite};
use eggfold::egraph::{EggRewrite, FunctionGraph, InstructionCount, Optimizer, Settings, Strategy};
use eggfold::prelude::*;
use eggfold::rule::{RuleFilter, RuleSet};
use eggfold::{ir, text};

use crate::support::{eggfold, parse, read};

const CANCELS: &str = "define i32 @f(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  %r = sub i32 %sum, %b\n  ret i32 %r\n}\n";

fn explain(source: &str, options: &[&str]) -> String {
    eggfold(&[&["explain", "-"], options].concat(), source).success()
}

#[test]
fn an_explanation_names_the_rule_its_source_and_the_kind_of_step() {
    let text = explain(CANCELS, &[]);
    assert!(
        text.starts_with("@f\n  %r = sub(%sum, %b)\n    sub(%sum, %b) => %a\n        refines, by "),
        "{text}"
    );
    assert!(text.contains(" at engine/src/folds/"), "{text}");
}

#[test]
fn an_explanation_follows_an_instruction_to_machine_code() {
    let text = explain(&read("cases/min_legacy.ll"), &["--mcpu", "gfx700"]);
    let positions = ["select_to_legacy_extreme", "v_min_legacy_f32("].map(|word| text.find(word));
    assert!(positions[0].is_some() && positions[0] < positions[1], "{text}");
}

#[test]
fn a_rule_that_did_not_fire_says_why() {
    let why = |source: &str, rule| explain(source, &["--mcpu", "gfx900", "--rule", rule]);
    let product = |constant| {
        format!("define i32 @f(i32 %a) {{\n  %r = mul i32 %a, {constant}\n  ret i32 %r\n}}")
    };
    assert!(
        why(&read("cases/min_legacy.ll"), "select_to_legacy_extreme")
            .contains("HasFminFmaxLegacy is false on gfx900")
    );
    assert!(why(CANCELS, "multiply_by_shifts").contains("no pattern matched"));
    assert!(why(&product(1234), "multiply_by_shifts").contains("guard"));
    assert!(why(&product(1025), "multiply_by_shifts").contains("uses its result"));
    assert!(why(&product(1025), "integer_arithmetic").contains("lost on cost"));
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    let outcome = eggfold(&["opt", "-", "--disable-rule", "fused_sum"], CANCELS);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("did you mean `fused_sums`"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn the_json_export_is_an_e_graph_that_egraph_serialize_reads() {
    let json = eggfold(&["graph", "-", "--format", "json"], CANCELS).success();
    let graph: egraph_serialize::EGraph = serde_json::from_str(&json).unwrap();
    assert!(
        graph
            .nodes
            .values()
            .flat_map(|node| &node.children)
            .all(|child| graph.nodes.contains_key(child))
    );
    assert!(graph.root_eclasses.iter().all(|root| graph.classes().contains_key(root)));
    assert_eq!(graph.nodes.values().filter(|node| node.op == "refines").count(), 1);
}

#[test]
fn names_stay_text_in_dot_and_html() {
    let source = CANCELS.replace("%a", "%\"<b>&\"").replace("@f", "@\"</title>\"");
    let dot = eggfold(&["graph", "-"], &source).success();
    assert!(
        dot.contains("&lt;b&gt;&amp;") && dot.contains("style=dashed") && dot.contains("filled"),
        "{dot}"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    eggfold(&["opt", "-", "--report", path.to_str().unwrap()], &source).success();
    let page = std::fs::read_to_string(path).unwrap();
    assert_eq!(
        (
            page.matches("<b>").count(),
            page.matches("</title>").count(),
            page.matches("<svg").count()
        ),
        (0, 1, 2)
    );
}

#[test]
fn statistics_come_as_json() {
    let stats: serde_json::Value =
        serde_json::from_str(&eggfold(&["opt", "-", "--stats=json"], CANCELS).stderr).unwrap();
    assert_eq!(stats["firings"].as_object().unwrap().len(), 1);
}

#[test]
fn an_experiment_has_a_row_for_each_configuration() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    let options = [
        "--strategy",
        "greedy,saturate",
        "--extractor",
        "tree,exact",
        "--leave-out",
        "combine::*",
        "--csv",
        path.to_str().unwrap(),
    ];
    let table = eggfold(&[&["experiment", "-"], &options[..]].concat(), CANCELS).success();
    assert_eq!(table.lines().count(), 9, "{table}");
    let rows = std::fs::read_to_string(path).unwrap();
    let sizes: Vec<&str> = rows.lines().skip(1).map(|row| row.split(',').nth(6).unwrap()).collect();
    assert_eq!(sizes, ["1", "3"].repeat(4));
}

fn rewritten_by(source: &str, work: impl Fn(&mut FunctionGraph<'_>, &RuleSet) + Sync) -> String {
    let (mut module, rules) = (parse(source), RuleSet::generic(&RuleFilter::new()).unwrap());
    module.update_bodies(|_, _, function, body| {
        let mut graph = FunctionGraph::new(
            body,
            function.float_mode(),
            &rules,
            Settings::default().strategy(Strategy::Saturate),
        );
        work(&mut graph, &rules);
        graph.write_back(&graph.extract(&InstructionCount).unwrap(), body);
    });
    assert_eq!(ir::verify(&module), Ok(()));
    text::print(&module)
}

#[test]
fn our_rules_run_under_eggs_runner() {
    let output = rewritten_by(CANCELS, |graph, rules| {
        graph.with_egraph(|egraph| {
            Runner::<_, _, ()>::new(egraph.analysis.clone())
                .with_egraph(egraph)
                .run(&rules.to_egg())
                .egraph
        });
    });
    assert!(output.contains("ret i32 %a"), "{output}");
}

#[test]
fn a_plain_egg_rewrite_applies_to_our_e_graph() {
    let source = "define i32 @f(i1 %c, ptr %p, i32 %x) {
        entry:\n  %early = udiv i32 %x, 3\n  br i1 %c, label %read, label %skip
        read:\n  %v = load i32, ptr %p\n  %late = or i32 %v, 77\n  ret i32 %late
        skip:\n  ret i32 %early\n}";
    let output = rewritten_by(source, |graph, _| {
        let unites: EggRewrite = rewrite!("unite"; "(or:i32 ?v 77:i32)" => "77:i32");
        assert!(graph.apply(&[unites]));
    });
    assert!(output.contains("ret i32 77"), "{output}");
}

/// With the next rule, a loop. No other test has these constants.
#[combine]
fn workbench_there(root: I16) -> I16 {
    match root {
        umin(x, 12345) if never_undef(x) => sub(x, usub_sat(x, 12345)),
    }
}

#[combine]
fn workbench_back(root: I16) -> I16 {
    match root {
        sub(x, usub_sat(x, 12345)) => umin(x, 12345),
    }
}

#[test]
fn the_greedy_strategy_names_the_rules_that_loop() {
    let source = "define i16 @f(i16 noundef %x) {\n %r = call i16 @llvm.umin.i16(i16 %x, i16 12345)\n ret i16 %r\n}\ndeclare i16 @llvm.umin.i16(i16, i16)";
    let optimizer = Optimizer::new(&RuleFilter::new().only("workbench_*")).unwrap();
    let stats = optimizer
        .settings(Settings::default().strategy(Strategy::Greedy).record(true))
        .optimize(&mut parse(source));
    assert_eq!(Vec::from_iter(stats.cycles), [["workbench_back", "workbench_there"]]);
}

#[test]
fn one_compiler_gives_the_same_assembly_on_every_thread() {
    let compiler =
        Compiler::new(eggfold::amdgpu::Subtarget::new("gfx900").unwrap(), &RuleFilter::new())
            .unwrap();
    let module = parse(&(read("../examples/scale.ll") + CANCELS));
    let compile = || compiler.compile(&module).unwrap().assembly;
    assert_eq!(std::thread::scope(|scope| scope.spawn(compile).join().unwrap()), compile());
}
