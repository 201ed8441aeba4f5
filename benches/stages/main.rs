//! Each stage at 1k, 10k and 100k instructions, and our matcher beside egg's runner.

mod kernel;

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::egg::SimpleScheduler;
use eggfold::egraph::{Budget, EggRewrite, FunctionGraph, InstructionCount, Settings, Strategy};
use eggfold::ir::{Body, Module};
use eggfold::rule::{RuleFilter, RuleSet};
use eggfold::semantics::FloatMode;
use eggfold::text::parse;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn body(module: &Module) -> &Body {
    module.defined_functions().next().expect("the kernel is defined").body
}

fn saturated<'r>(module: &Module, rules: &'r RuleSet) -> FunctionGraph<'r> {
    let mut graph =
        FunctionGraph::new(body(module), FloatMode::default(), rules, Settings::default());
    graph.saturate();
    graph
}

fn stages(criterion: &mut Criterion) {
    let rules = RuleSet::generic(&RuleFilter::new()).unwrap();
    let compiler = Compiler::new(Subtarget::new("gfx900").unwrap(), &RuleFilter::new()).unwrap();
    let mut group = criterion.benchmark_group("stages");
    for size in [1_000, 10_000, 100_000] {
        let text = kernel::straight(size);
        let module = parse(&text).unwrap();
        let (graph, id) = (saturated(&module, &rules), module.find("f").unwrap());
        let allocate = compiler.select_then_allocate(&module, id).unwrap();
        let named = |stage| BenchmarkId::new(stage, size);
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(named("reading"), |bencher| bencher.iter(|| parse(&text)));
        group.bench_function(named("saturation"), |bencher| {
            bencher.iter(|| saturated(&module, &rules))
        });
        group.bench_function(named("extraction"), |bencher| {
            bencher.iter(|| graph.extract(&InstructionCount))
        });
        group.bench_function(named("selection"), |bencher| {
            bencher.iter(|| compiler.select_then_allocate(&module, id))
        });
        group.bench_function(named("allocation"), |bencher| bencher.iter(&allocate));
    }
}

fn run_egg(graph: &mut FunctionGraph<'_>, rewrites: &[EggRewrite]) {
    graph.run_egg(rewrites, |runner| {
        let runner = runner.with_scheduler(SimpleScheduler).with_node_limit(usize::MAX);
        runner.with_iter_limit(1_000).with_time_limit(Duration::MAX)
    });
}

/// Both start from the loaded e-graph, and run the same rules until nothing changes.
fn matchers(criterion: &mut Criterion) {
    // Choosing rules by name leaves out the normal forms, which are not rules.
    let rules = RuleSet::generic(&RuleFilter::new().only("*")).unwrap();
    let (module, rewrites) = (parse(&kernel::straight(10_000)).unwrap(), rules.to_egg());
    let settings = Settings::default()
        .strategy(Strategy::Saturate)
        .budget(Budget::default().iterations(1_000));
    let load = || FunctionGraph::new(body(&module), FloatMode::default(), &rules, settings);
    let (mut ours, mut theirs) = (load(), load());
    ours.saturate();
    run_egg(&mut theirs, &rewrites);
    let sizes = [ours, theirs]
        .map(|it| (it.egraph().number_of_classes(), it.egraph().total_number_of_nodes()));
    assert_eq!(sizes[0], sizes[1], "the two e-graphs differ");

    let mut group = criterion.benchmark_group("matcher");
    group.bench_function("eggfold", |bencher| {
        bencher.iter_batched_ref(load, FunctionGraph::saturate, BatchSize::LargeInput)
    });
    group.bench_function("egg", |bencher| {
        bencher.iter_batched_ref(load, |graph| run_egg(graph, &rewrites), BatchSize::LargeInput)
    });
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    stages(&mut criterion);
    matchers(&mut criterion);
    criterion.final_summary();
}
