//! Explanations, exports, reports, experiments, and our rules beside egg's.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::egg::{Runner, rewrite};
use eggfold::egraph::{
    EggRewrite, Extractor, FunctionGraph, Graph, Id, InstructionCount, Optimizer, Settings,
    Strategy,
};
use eggfold::inspect::Trace;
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
        text.starts_with("@f\n<stdin>:3: %r = sub i32 %sum, %b\n  %r = sub(%sum, %b)\n    sub(%sum, %b) => %a\n        refines, by "),
        "{text}"
    );
    assert!(text.contains(" at engine/src/folds/"), "{text}");
}

#[test]
fn an_explanation_follows_an_instruction_to_machine_code() {
    let text = explain(&read("files/compile/min_legacy.ll"), &["--mcpu", "gfx700"]);
    let positions = ["select_to_legacy_extreme", "v_min_legacy_f32("].map(|word| text.find(word));
    assert!(positions[0].is_some() && positions[0] < positions[1], "{text}");
}

#[test]
fn an_explanation_of_a_kernel_quotes_its_loads_and_stores() {
    let text = explain(&read("../examples/scale.ll"), &["--mcpu", "gfx900"]);
    assert!(text.contains("<stdin>:7: %old = load") && text.contains("<stdin>:9: store"), "{text}");
}

#[test]
fn each_step_of_an_explanation_starts_where_the_last_ended() {
    let source =
        "define i1 @f(i1 %c, i1 noundef %x) {\n %r = select i1 %c, i1 %x, i1 false\n ret i1 %r\n}";
    let text = explain(source, &[]);
    let steps: Vec<_> = text.lines().filter_map(|line| line.trim().split_once(" => ")).collect();
    assert!(steps.len() > 1 && steps.windows(2).all(|pair| pair[0].1 == pair[1].0), "{text}");
}

#[test]
fn a_rule_that_did_not_fire_says_why() {
    let why = |source: &str, rule| explain(source, &["--mcpu", "gfx900", "--rule", rule]);
    let product = |constant| {
        format!("define i32 @f(i32 %a) {{\n  %r = mul i32 %a, {constant}\n  ret i32 %r\n}}")
    };
    assert!(
        why(&read("files/compile/min_legacy.ll"), "select_to_legacy_extreme")
            .contains("HasFminFmaxLegacy is false on gfx900")
    );
    assert!(why(CANCELS, "multiply_by_shifts").contains("no pattern matched"));
    let refused = why(&product(1234), "multiply_by_shifts");
    let parts = ["guard", "<stdin>:2: %r = mul i32 %a, 1234", "the arm at line", "` does not hold"];
    assert!(parts.iter().all(|part| refused.contains(part)), "{refused}");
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

#[test]
fn an_experiment_leaves_out_a_file_that_is_refused() {
    let refused = "declare void @g(...)\ndefine void @f() {\n call void (...) @g()\n ret void\n}";
    let scale = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scale.ll");
    let outcome = eggfold(&["experiment", "-", scale, "--mcpu", "gfx900"], refused);
    assert!(
        outcome.stderr.contains("left out") && outcome.stderr.contains("<stdin>:3"),
        "{}",
        outcome.stderr
    );
    assert_eq!(outcome.success().lines().count(), 2);
    assert_eq!(eggfold(&["experiment", "-", "--mcpu", "gfx900"], refused).status, 2);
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
    let compiler = Compiler::new(Subtarget::new("gfx900").unwrap(), &RuleFilter::new()).unwrap();
    let module = parse(&(read("../examples/scale.ll") + CANCELS));
    let compile = || compiler.compile(&module).unwrap().assembly;
    assert_eq!(std::thread::scope(|scope| scope.spawn(compile).join().unwrap()), compile());
}

fn optimizer() -> Optimizer {
    Optimizer::new(&RuleFilter::new()).unwrap()
}

fn optimized(optimizer: &Optimizer, source: &str) -> String {
    let mut module = parse(source);
    optimizer.optimize(&mut module);
    assert_eq!(ir::verify(&module), Ok(()));
    text::print(&module)
}

const PRODUCT: &str = "define i32 @f(i32 %x) {\n %r = mul i32 %x, 8\n ret i32 %r\n}";

#[test]
fn a_cost_of_ones_own_drives_every_extractor() {
    for extractor in
        [Extractor::Tree, Extractor::GreedyDag, Extractor::LocalSearch, Extractor::Exact]
    {
        let shifts = [1, 100].map(|price| {
            let cost = move |graph: &Graph, id: Id| {
                Some(if graph.node(id).op() == shl::OP { price } else { 10 })
            };
            let optimizer = optimizer().settings(Settings::default().extractor(extractor));
            optimized(&optimizer.cost(cost), PRODUCT).contains("shl")
        });
        assert_eq!(shifts, [true, false], "{extractor:?}");
    }
}

#[test]
fn a_cost_of_ones_own_drives_selection() {
    let module = parse(
        "define i32 @f(i32 %a, i32 %b, i32 %c) {\n %s = add i32 %a, %b\n %r = add i32 %s, %c\n ret i32 %r\n}",
    );
    let is_fused = [1, 100].map(|factor| {
        let compiler =
            Compiler::new(Subtarget::new("gfx900").unwrap(), &RuleFilter::new()).unwrap();
        let compiler = compiler.adjust_cost(move |graph, id, cost| {
            if graph.node(id).op().name() == "v_add3_u32" { cost * factor } else { cost }
        });
        compiler.compile(&module).unwrap().assembly.contains("v_add3_u32")
    });
    assert_eq!(is_fused, [true, false]);
}

#[test]
fn a_hook_sees_each_iteration_and_can_stop_them() {
    let saturating = optimizer().settings(Settings::default().strategy(Strategy::Saturate));
    let sizes = Arc::new(Mutex::new(Vec::new()));
    let seen = sizes.clone();
    let watching = saturating.clone().hook(move |iteration, graph| {
        seen.lock().unwrap().push((iteration.round, iteration.number, graph.egraph().total_size()));
        ControlFlow::Continue(())
    });
    assert!(optimized(&watching, PRODUCT).contains("shl"));
    let sizes = sizes.lock().unwrap();
    assert!(sizes[0] == (0, 0, 3) && sizes[1] > (0, 1, 3), "{sizes:?}");
    assert!(optimized(&saturating.hook(|_, _| ControlFlow::Break(())), PRODUCT).contains("mul"));
}

#[test]
fn egg_rewrites_join_ours_and_keep_to_the_budget() {
    let source = "define i32 @f(i32 %x, i32 %y) {\n %a = urem i32 %x, 77\n %r = sub i32 %a, %y\n ret i32 %r\n}";
    let rewrites = [
        rewrite!("pretend"; "(sub:i32 ?a ?y)" => "(sub:i32 ?y ?y)"),
        rewrite!("grow"; "(urem:i32 ?x ?c)" => "(urem:i32 (urem:i32 (xor:i32 ?x ?c) ?c) ?c)"),
    ];
    let optimizer = optimizer()
        .rewrites(rewrites)
        .settings(Settings::default().budget(eggfold::egraph::Budget::default().iterations(1000)));
    assert!(optimized(&optimizer, source).contains("ret i32 0"));
    assert!(optimizer.optimize(&mut parse(source)).nodes < 2000);
}

/// The least total over every acyclic way to choose for the classes that are needed.
fn cheapest(trace: &Trace, chosen: &mut Vec<(Id, u32, Vec<Id>)>) -> u64 {
    let needed = trace.roots.iter().chain(chosen.iter().flat_map(|(_, _, operands)| operands));
    let Some(class) = needed.copied().find(|&class| chosen.iter().all(|it| it.0 != class)) else {
        let mut open = chosen.clone();
        while let Some(at) =
            open.iter().position(|it| open.iter().all(|other| !it.2.contains(&other.0)))
        {
            open.swap_remove(at);
        }
        return if open.is_empty() {
            chosen.iter().map(|it| u64::from(it.1)).sum()
        } else {
            u64::MAX
        };
    };
    let nodes = trace.nodes.iter().filter(|node| node.class == class);
    let nodes = nodes.filter_map(|node| Some((class, node.cost?, node.operands.clone())));
    let edges = trace
        .refinements
        .iter()
        .filter(|edge| edge.0 == class)
        .map(|edge| (class, 0, vec![edge.1]));
    let total = |choice| {
        chosen.push(choice);
        let total = cheapest(trace, chosen);
        chosen.pop();
        total
    };
    nodes.chain(edges).map(total).min().unwrap_or(u64::MAX)
}

#[test]
fn the_exact_extractor_agrees_with_trying_everything() {
    let source = "define i8 @f(i8 %x, i8 %y, ptr %p) {
        %sum = add i8 %x, %y\n store i8 %sum, ptr %p\n %r = xor i8 %x, %y\n ret i8 %r\n}";
    let optimizer = Optimizer::new(&RuleFilter::new().disable("*")).unwrap().rewrites([
        rewrite!("add"; "(add:i8 ?x ?y)" => "(add:i8 (or:i8 ?x ?y) (and:i8 ?x ?y))"),
        rewrite!("xor"; "(xor:i8 ?x ?y)" => "(sub:i8 (or:i8 ?x ?y) (and:i8 ?x ?y))"),
        rewrite!("or"; "(or:i8 ?x ?y)" => "(sub:i8 (add:i8 ?x ?y) (and:i8 ?x ?y))"),
        rewrite!("and"; "(and:i8 ?x ?y)" => "(sub:i8 (or:i8 ?x ?y) (xor:i8 ?x ?y))"),
    ]);
    let mut wins = 0;
    for seed in 0..100 {
        let cost = move |_: &Graph, id: Id| {
            Some(1 << fastrand::Rng::with_seed(seed * 1000 + usize::from(id) as u64).u32(..12))
        };
        let [local, exact] = [Extractor::LocalSearch, Extractor::Exact].map(|extractor| {
            let budget = eggfold::egraph::Budget::default().iterations(2).rounds(1);
            let settings = Settings::default().extractor(extractor).budget(budget).trace(true);
            optimizer.clone().cost(cost).settings(settings).optimize(&mut parse(source))
        });
        let total = |trace: &Trace| {
            trace
                .nodes
                .iter()
                .filter(|node| node.is_extracted)
                .map(|node| u64::from(node.cost.unwrap()))
                .sum::<u64>()
        };
        assert_eq!(
            (exact.optimal, total(&exact.traces[0])),
            (1, cheapest(&exact.traces[0], &mut Vec::new()))
        );
        wins += u32::from(total(&exact.traces[0]) < total(&local.traces[0]));
    }
    assert!(wins > 0);
}
