//! Optimizes for a machine on which shifts are dear, and watches the e-graph grow.

use std::ops::ControlFlow;

use eggfold::egraph::{Extractor, Graph, Id, Optimizer, Settings};
use eggfold::ops::shl;
use eggfold::rule::RuleFilter;
use eggfold::text::{parse, print};

const SOURCE: &str = "
define i32 @f(i32 %x) {
  %same = add i32 %x, 0
  %r = mul i32 %same, 8
  ret i32 %r
}";

fn dear_shifts(graph: &Graph, node: Id) -> Option<u32> {
    Some(if graph.node(node).op() == shl::OP { 10 } else { 1 })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let optimizer = Optimizer::new(&RuleFilter::new())?
        .cost(dear_shifts)
        .settings(Settings::default().extractor(Extractor::Exact))
        .hook(|iteration, graph| {
            let classes = graph.egraph().number_of_classes();
            println!(
                "; round {}, iteration {}: {classes} classes",
                iteration.round, iteration.number
            );
            ControlFlow::Continue(())
        });
    let mut module = parse(SOURCE)?;
    optimizer.optimize(&mut module);
    print!("{}", print(&module));
    assert!(print(&module).contains("mul i32 %x, 8"));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
