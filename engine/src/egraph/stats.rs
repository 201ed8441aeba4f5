//! Counts of what the e-graph did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;

use super::load::FunctionGraph;
use crate::op::Flags;
use crate::trace::{Times, Trace};

/// What happened in one or more e-graphs. Firings are counted only if the settings ask to record.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// How many e-graphs were built.
    pub rounds: u64,
    /// The live instructions that were loaded into them.
    pub instructions: u64,
    /// The nodes that they ended with.
    pub nodes: u64,
    /// The cost of the result's ops, as the extractor counts it.
    pub cost: u64,
    /// How many e-graphs were extracted from.
    pub extractions: u64,
    /// How many of those extractions the exact extractor showed to be the cheapest.
    pub optimal: u64,
    /// How many nodes became constants through their meaning or their facts, or took a normal form.
    pub constants_folded: u64,
    /// The live `select` instructions of the input, when the result is IR.
    pub selects: u64,
    /// How many of those were inferred to be `npo`.
    pub selects_inferred_npo: u64,
    /// The firings of arms that require `npo`.
    pub npo_folds: u64,
    /// How often each rule fired, by name.
    pub firings: BTreeMap<&'static str, u64>,
    /// Each set of rules that brought a node back to itself under the greedy strategy.
    pub cycles: BTreeSet<Vec<&'static str>>,
    /// Each e-graph, if the settings ask to trace.
    #[serde(skip)]
    pub traces: Vec<Trace>,
    /// How long each stage took. Nothing else here depends on the machine.
    #[serde(skip)]
    pub times: Times,
}

impl Stats {
    pub(crate) fn count(&mut self, extraction: &super::Extraction) {
        self.extractions += 1;
        self.optimal += u64::from(extraction.is_optimal());
    }

    /// Records that the result of other e-graphs was kept in place of these.
    pub(crate) fn give_way_to(&mut self, kept: Stats) {
        self.traces.iter_mut().for_each(Trace::discard);
        self.traces.extend(kept.traces);
        self.times += &kept.times;
        self.cost = kept.cost;
    }

    /// Names the function that its traces are of.
    pub fn of_function(mut self, name: &str) -> Stats {
        self.traces.iter_mut().for_each(|trace| name.clone_into(&mut trace.function));
        self
    }
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Stats) {
        self.rounds += other.rounds;
        self.instructions += other.instructions;
        self.nodes += other.nodes;
        self.cost = self.cost.saturating_add(other.cost);
        self.extractions += other.extractions;
        self.optimal += other.optimal;
        self.cycles.extend(other.cycles);
        self.traces.extend(other.traces);
        self.times += &other.times;
        self.selects += other.selects;
        self.selects_inferred_npo += other.selects_inferred_npo;
        self.npo_folds += other.npo_folds;
        self.constants_folded += other.constants_folded;
        for (rule, count) in other.firings {
            *self.firings.entry(rule).or_default() += count;
        }
    }
}

impl std::iter::Sum for Stats {
    fn sum<I: Iterator<Item = Stats>>(parts: I) -> Stats {
        let mut total = Stats::default();
        parts.for_each(|part| total += part);
        total
    }
}

impl FunctionGraph<'_> {
    /// How many distinct selects were loaded, and for how many of them `npo` can be inferred.
    pub(super) fn count_selects(&self) -> (u64, u64) {
        let graph = self.graph();
        let loaded =
            (0..graph.node_count()).map(egg::Id::from).filter(|&id| self.origin(id).is_some());
        let selects =
            loaded.map(|id| graph.node(id)).filter(|node| node.op() == crate::ops::select::OP);
        selects.fold((0, 0), |(all, inferred), node| {
            let is_inferred =
                !node.flags().contains(Flags::NPO) && crate::analysis::is_npo(graph, node);
            (all + 1, inferred + u64::from(is_inferred))
        })
    }

    /// Whether a rule of another crate has fired.
    pub(crate) fn has_users_result(&self) -> bool {
        self.rewriter.has_users_result
    }

    /// What has happened in this e-graph so far.
    pub fn stats(&self) -> Stats {
        let (instructions, nodes) =
            (self.instructions.len() as u64 - 1, self.graph().node_count() as u64);
        let mut stats = Stats { rounds: 1, instructions, nodes, ..Stats::default() };
        stats.cycles.clone_from(&self.rewriter.cycles);
        for firing in &self.rewriter.firings {
            match firing.arm {
                Some(arm) => {
                    stats.npo_folds +=
                        u64::from(self.rewriter.rules.arm(arm).arm.requires(Flags::NPO));
                    *stats.firings.entry(self.rewriter.rules.arm(arm).rule.name()).or_default() += 1
                }
                None => stats.constants_folded += 1,
            }
        }
        stats
    }
}
