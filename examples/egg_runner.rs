//! Runs our rules, and two plain egg rewrites, under egg's own runner.

use std::ops::ControlFlow;

use eggfold::egg::{BackoffScheduler, rewrite};
use eggfold::egraph::{Optimizer, Settings, Strategy};
use eggfold::rule::RuleFilter;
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
    let optimizer = Optimizer::new(&RuleFilter::new())?;
    let mut rewrites = optimizer.rules().to_egg();
    rewrites.extend([
        rewrite!("commute"; "(add:i32 ?x ?y)" => "(add:i32 ?y ?x)"),
        rewrite!("regroup"; "(add:i32 (add:i32 ?x ?y) ?z)" => "(add:i32 ?x (add:i32 ?y ?z))"),
    ]);
    // This strategy leaves all the matching to iterations, and the hook breaks before the first.
    let settings = Settings::default().strategy(Strategy::Saturate);
    let optimizer = optimizer.settings(settings).hook(move |_, graph| {
        let report = graph.run_egg(&rewrites, |runner| {
            runner.with_scheduler(BackoffScheduler::default()).with_iter_limit(10)
        });
        println!("; {:?} after {} iterations", report.stop_reason, report.iterations);
        ControlFlow::Break(())
    });
    let mut module = parse(SOURCE)?;
    optimizer.optimize(&mut module);
    print!("{}", print(&module));
    assert!(print(&module).contains("ret i32 0"));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
