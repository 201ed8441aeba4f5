//! IR to IR: rounds of loading, saturating and extracting.

use egg::Id;

use super::extract::{Cost, Extraction};
use super::graph::Graph;
use super::load::{FunctionGraph, graph_op};
use super::settings::{Extractor, Settings};
use super::stats::Stats;
use crate::cfg::Cfg;
use crate::ir::Body;
use crate::op::{Op, Spelling};
use crate::rule::RuleSet;
use crate::semantics::FloatMode;

/// Counts instructions, and among equal counts prefers cheaper ops.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstructionCount;

impl InstructionCount {
    fn of(op: Op) -> u32 {
        64 + op.cost()
    }
}

impl Cost for InstructionCount {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        let op = graph.node(node).op();
        (op.spelling() != Spelling::None).then(|| InstructionCount::of(op))
    }
}

/// Simplifies a function with the combines of `rules`.
pub(crate) fn optimize(
    body: &mut Body,
    mode: FloatMode,
    rules: &RuleSet,
    settings: Settings,
) -> Stats {
    let mut stats = Stats::default();
    // A funclet's blocks have no room for other instructions.
    if body.values.iter().any(|value| value.is_pad() && value.opcode() != "landingpad") {
        return stats;
    }
    let is_test = matches!(settings.extractor, Extractor::Worst | Extractor::Random(_));
    let fold_skeleton =
        |body: &mut Body| rules.normalizes() && crate::transform::fold_skeleton(body);
    fold_skeleton(body);
    let mut cfg = Cfg::new(body);
    for _ in 0..settings.budget.rounds {
        let graph = Graph::new(mode, body.values.len());
        let mut function = FunctionGraph::load(body, &cfg, graph, &[], rules, settings);
        function.saturate();
        stats += function.stats();
        if settings.record && stats.rounds == 1 {
            (stats.selects, stats.selects_inferred_npo) = function.count_selects();
        }
        if settings.trace && (stats.traces.is_empty() || function.rewriter.fired > 0) {
            let extraction = function.extract(&InstructionCount);
            stats.traces.extend(extraction.map(|it| function.trace(&it, &InstructionCount, body)));
        }
        if function.rewriter.fired == 0 && !function.has_redundancy {
            break;
        }
        let Ok(extraction) = Extraction::new(
            function.graph(),
            &function.roots,
            &InstructionCount,
            settings.extractor,
        ) else {
            break;
        };
        let ops = function.instructions[1..].iter().filter_map(|&id| graph_op(&body[id]));
        let before: u64 = ops.map(|op| u64::from(InstructionCount::of(op))).sum();
        if extraction.total_cost() > before && !is_test {
            break;
        }
        function.write(&extraction, body, &cfg, None);
        if fold_skeleton(body) {
            cfg = Cfg::new(body);
        } else if extraction.total_cost() == before {
            break;
        }
    }
    stats
}
