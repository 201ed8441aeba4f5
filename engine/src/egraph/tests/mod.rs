//! Tests that build e-graphs node by node.

mod arms;
mod facts;

use super::rewrite::Rewriter;
use super::{Id, Node, Settings};
use crate::graph::{Graph, leaf};
use crate::ir::Type;
use crate::rule::RuleSet;
use crate::semantics::FloatMode;

fn rewriter(rules: &RuleSet) -> Rewriter<'_> {
    Rewriter::new(Graph::new(FloatMode::default(), 0), rules, Settings::default(), 1 << 16)
}

/// A new input of which nothing is known.
fn input(rewriter: &mut Rewriter<'_>, ty: Type) -> Id {
    let number = rewriter.graph().node_count() as u128;
    rewriter.egraph.add(Node::leaf(leaf::input::OP, ty, number))
}
