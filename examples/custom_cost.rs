//! Steps through saturation, and extracts for a machine on which shifts are dear.

use eggfold::egraph::{FunctionGraph, Graph, Id, Settings, Strategy};
use eggfold::ops::shl;
use eggfold::rule::{RuleFilter, RuleSet};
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
    let (mut module, rules) = (parse(SOURCE)?, RuleSet::generic(&RuleFilter::new())?);
    // The default strategy would have replaced the product by a shift already.
    let settings = Settings::default().strategy(Strategy::Saturate);
    module.update_bodies(|_, _, function, body| {
        let mut graph = FunctionGraph::new(body, function.float_mode(), &rules, settings);
        while graph.step() {
            println!("; {} nodes", graph.graph().node_count());
        }
        if let Some(extraction) = graph.extract(&dear_shifts) {
            graph.write_back(&extraction, body);
        }
    });
    print!("{}", print(&module));
    Ok(())
}
