//! Runs our rules, and one plain egg rewrite, under egg's own runner.

use eggfold::egg::{BackoffScheduler, Runner, rewrite};
use eggfold::egraph::{FunctionGraph, InstructionCount, Settings, Strategy};
use eggfold::rule::{RuleFilter, RuleSet};
use eggfold::text::{parse, print};

const SOURCE: &str = "
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %ab = add i32 %a, %b
  %bc = add i32 %b, %c
  %left = add i32 %ab, %c
  %right = add i32 %a, %bc
  %r = sub i32 %left, %right
  ret i32 %r
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut module, rules) = (parse(SOURCE)?, RuleSet::generic(&RuleFilter::new())?);
    let mut rewrites = rules.to_egg();
    rewrites.push(rewrite!("commute"; "(add:i32 ?x ?y)" => "(add:i32 ?y ?x)"));
    rewrites.push(
        rewrite!("regroup"; "(add:i32 (add:i32 ?x ?y) ?z)" => "(add:i32 ?x (add:i32 ?y ?z))"),
    );
    let settings = Settings::default().strategy(Strategy::Saturate);
    module.update_bodies(|_, _, function, body| {
        let mut graph = FunctionGraph::new(body, function.float_mode(), &rules, settings);
        graph.with_egraph(|egraph| {
            let runner = Runner::<_, _, ()>::new(egraph.analysis.clone()).with_egraph(egraph);
            let runner = runner.with_scheduler(BackoffScheduler::default()).run(&rewrites);
            println!(
                "; stopped after {} iterations: {:?}",
                runner.iterations.len(),
                runner.stop_reason
            );
            runner.egraph
        });
        if let Some(extraction) = graph.extract(&InstructionCount) {
            graph.write_back(&extraction, body);
        }
    });
    print!("{}", print(&module));
    Ok(())
}
