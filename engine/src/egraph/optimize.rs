//! IR to IR: rounds of loading, saturating and extracting.

use egg::Id;

use super::extract::{Cost, cost_of};
use super::load::{FunctionGraph, Surroundings};
use super::optimizer::{Iteration, Optimizer};
use super::settings::Extractor;
use super::stats::Stats;
use crate::cfg::Cfg;
use crate::graph::{Graph, Point};
use crate::ir::Body;
use crate::op::{Op, Spelling};
use crate::ops::extractvalue;
use crate::semantics::FloatMode;
use crate::trace::Trace;

/// Counts instructions, and among equal counts prefers cheaper ops.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstructionCount;

impl InstructionCount {
    fn of(op: Op) -> u32 {
        // Reading the sum from a `with.overflow` call that is there anyway beats computing it again.
        64 + if op == extractvalue::OP { 0 } else { op.cost() }
    }
}

impl Cost for InstructionCount {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        let op = graph.node(node).op();
        (op.spelling() != Spelling::None || op.is_structural()).then(|| InstructionCount::of(op))
    }
}

/// A cost that also refuses the ops that IR cannot spell. The function's own addresses, accesses, phis
/// and members are free if the cost has no price for them.
pub(super) struct Printable<'a>(pub(super) &'a dyn Cost);

impl Cost for Printable<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        InstructionCount.cost(graph, node)?;
        let is_given =
            || graph.node(node).op().is_structural() && graph.class(node).home != Point::NONE;
        self.0.cost(graph, node).or_else(|| is_given().then_some(0))
    }
}

impl Optimizer {
    /// Simplifies the function `name`.
    pub(super) fn optimize_body(
        &self,
        name: &str,
        body: &mut Body,
        mode: FloatMode,
        surroundings: Surroundings<'_>,
    ) -> Stats {
        let (rules, settings) = (self.rules(), self.effective_settings());
        let cost = self.cost.as_deref().map_or(&InstructionCount as &dyn Cost, |cost| cost);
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
        for round in 0..settings.budget.rounds {
            let mut graph = Graph::new(mode, body.values.len());
            graph.layout = surroundings.sizes.known_layout();
            let function = stats.times.measure("combining", || {
                let mut function = FunctionGraph::load_within(
                    Some(surroundings),
                    body,
                    &cfg,
                    graph,
                    &[],
                    rules,
                    settings,
                );
                self.saturate(name, round, &mut function);
                function
            });
            stats += function.stats();
            if settings.record && stats.rounds == 1 {
                (stats.selects, stats.selects_inferred_npo) = function.count_selects();
            }
            let earlier = stats.traces.len();
            if settings.trace && (earlier == 0 || function.rewriter.has_news()) {
                let extraction = function.extract(cost);
                stats
                    .traces
                    .extend(extraction.map(|it| function.trace(&it, &Printable(cost), body)));
            }
            let before = self.cost_as_loaded(&function, body);
            stats.cost = before;
            if function.rewriter.fired == 0 && !function.has_redundancy {
                break;
            }
            let Some(extraction) = stats.times.measure("extraction", || function.extract(cost))
            else {
                break;
            };
            stats.count(&extraction);
            if extraction.total_cost() > before && !is_test {
                stats.traces[earlier..].iter_mut().for_each(Trace::discard);
                break;
            }
            stats.cost = extraction.total_cost();
            stats.times.measure("placement", || function.write(&extraction, body, &cfg, None));
            Trace::revise(&mut stats.traces, earlier, body);
            if fold_skeleton(body) {
                cfg = Cfg::new(body);
            } else if extraction.total_cost() == before {
                break;
            }
        }
        let all = stats.traces.len();
        Trace::revise(&mut stats.traces, all, body);
        stats
    }

    fn saturate(&self, function: &str, round: u32, graph: &mut FunctionGraph<'_>) {
        for number in 0.. {
            let iteration = Iteration { function, round, number };
            if self.hooks.iter().any(|hook| hook(iteration, graph).is_break())
                || number == self.settings.budget.iterations
            {
                return;
            }
            if !self.rewrites.is_empty() {
                graph.apply(&self.rewrites);
            }
            if !graph.step() {
                return;
            }
        }
    }

    fn cost_as_loaded(&self, function: &FunctionGraph<'_>, body: &Body) -> u64 {
        let Some(cost) = &self.cost else {
            let ops = function.instructions[1..].iter().filter_map(|&id| {
                body[id].op().or(function.op_of(id).filter(|op| op.is_structural()))
            });
            return ops.map(|op| u64::from(InstructionCount::of(op))).sum();
        };
        let graph = function.graph();
        let loaded =
            (0..graph.node_count()).map(Id::from).filter(|&id| function.origin(id).is_some());
        let costs = loaded
            .map(|id| cost_of(graph, id, &Printable(cost.as_ref())).map_or(u64::MAX, u64::from));
        costs.fold(0, u64::saturating_add)
    }
}
