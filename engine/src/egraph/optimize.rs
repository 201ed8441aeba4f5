//! IR to IR: rounds of loading, saturating and extracting.

use egg::Id;

use super::experiment::Problem;
use super::extract::{Cost, Extraction, cost_of};
use super::load::{Context, FunctionGraph, Surroundings};
use super::optimizer::Optimizer;
use super::stats::Stats;
use crate::cfg::Cfg;
use crate::graph::{Graph, Point};
use crate::ir::Body;
use crate::op::{Op, Spelling};
use crate::ops::extractvalue;
use crate::rule::RuleSet;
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
    /// Simplifies the function `name`. Rules of other crates may not leave it dearer than it would be
    /// without them.
    pub(super) fn optimize_body(
        &self,
        name: &str,
        body: &mut Body,
        mode: FloatMode,
        surroundings: Surroundings<'_>,
    ) -> Stats {
        let is_guarded = self.settings.guards_against_loss() && self.experiment.is_empty();
        let built_in = self.rules().without_users_rules().filter(|_| is_guarded);
        let spare = built_in.map(|rules| (rules, body.clone()));
        let (mut stats, has_users_result) =
            self.rounds(self.rules(), name, body, mode, surroundings);
        if let Some((rules, mut other)) = spare.filter(|_| has_users_result) {
            let (without, _) = self.rounds(rules, name, &mut other, mode, surroundings);
            if without.cost < stats.cost {
                *body = other;
                stats.give_way_to(without);
            }
        }
        stats
    }

    /// Rewrites a function for as long as that pays. Also says whether a rule of another crate fired.
    fn rounds(
        &self,
        rules: &RuleSet,
        name: &str,
        body: &mut Body,
        mode: FloatMode,
        surroundings: Surroundings<'_>,
    ) -> (Stats, bool) {
        let (settings, mut has_users_result) = (self.effective_settings(), false);
        let cost = self.cost.as_deref().map_or(&InstructionCount as &dyn Cost, |cost| cost);
        let mut stats = Stats::default();
        // A funclet's blocks have no room for other instructions.
        if body.values.iter().any(|value| value.is_pad() && value.opcode() != "landingpad") {
            return (stats, false);
        }
        let fold_skeleton =
            |body: &mut Body| rules.normalizes() && crate::transform::fold_skeleton(body);
        fold_skeleton(body);
        let mut cfg = Cfg::new(body);
        for round in 0..settings.budget.rounds {
            let mut graph = Graph::new(mode, body.values.len());
            graph.layout = surroundings.sizes.known_layout();
            let function = stats.times.measure("combining", || {
                let is_private = self.experiment.is_empty();
                let context =
                    Context { surroundings: Some(surroundings), is_private, ..Context::default() };
                let mut function = FunctionGraph::load(body, &cfg, graph, context, rules, settings);
                self.experiment.saturate(name, round, &mut function);
                function
            });
            stats += function.stats();
            has_users_result |= function.rewriter.has_users_result;
            let extract = || self.extract(&function, name, round, cost);
            if settings.record && stats.rounds == 1 {
                (stats.selects, stats.selects_inferred_npo) = function.count_selects();
            }
            let earlier = stats.traces.len();
            if settings.trace && (earlier == 0 || function.rewriter.has_news()) {
                let extraction = extract();
                stats
                    .traces
                    .extend(extraction.map(|it| function.trace(&it, &Printable(cost), body)));
            }
            let before = self.cost_as_loaded(&function, body);
            stats.cost = before;
            if function.rewriter.fired == 0 && !function.has_redundancy {
                break;
            }
            let Some(extraction) = stats.times.measure("extraction", extract) else {
                break;
            };
            stats.count(&extraction);
            if extraction.total_cost() > before && settings.seeks_cheapest() {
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
        (stats, has_users_result)
    }

    fn extract(
        &self,
        function: &FunctionGraph<'_>,
        name: &str,
        round: u32,
        cost: &dyn Cost,
    ) -> Option<Extraction> {
        let (graph, roots) = (function.graph(), &function.roots[..]);
        let problem = Problem { function: name, round, graph, roots, cost: &Printable(cost) };
        match self.experiment.choose(&problem) {
            Some(choices) => Extraction::following(graph, roots, problem.cost, &choices).ok(),
            None => function.extract(cost),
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
