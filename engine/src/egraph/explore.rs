//! Applies exploratory rules around the program that was extracted, for a back end.
//!
//! It takes a lowered e-graph and its extraction, and adds variants of the ops that the extraction
//! needs, operands first. Patterns see the variants of their operands, so a gain that takes several
//! steps is found in one sweep. It only adds nodes and edges, so the extraction stays possible.

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::extract::Extraction;
use super::load::FunctionGraph;
use super::lower::OperandForm;
use super::rewrite::Offers;
use super::settings::{Level, Settings, Strategy};
use crate::graph::{Graph, Point};
use crate::rule::set::Entry;
use crate::rule::{Phase, Rule};
use crate::trace::Link;

/// How far one sweep goes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sweep {
    /// How many exploratory steps may follow each other from an op of the program.
    steps: u8,
    /// How often each rule may fire for every 16 ops.
    firings: usize,
    /// How many nodes the rules of other crates may add for every 16 ops.
    nodes: usize,
    /// The rules that seldom pay run too, and so do the combines that could undo legalization.
    is_thorough: bool,
}

const FIRST: Sweep = Sweep { steps: 2, firings: 8, nodes: 16, is_thorough: false };
const FURTHER: Sweep = Sweep { steps: 3, firings: 32, nodes: 128, is_thorough: true };
/// A budget starts as if this many ops had been visited, so that a small function is searched whole.
const HEAD_START: usize = 32;

impl Sweep {
    /// The sweeps that some settings ask for. Each level starts with those of the level below.
    pub(crate) fn all(settings: &Settings) -> &'static [Sweep] {
        match settings.level {
            _ if settings.strategy == Strategy::Greedy => &[],
            Level::O1 => &[],
            Level::O2 => &[FIRST],
            Level::O3 => &[FIRST, FURTHER, FURTHER, FURTHER],
        }
    }
}

/// Holds back a rule that has fired more than its share. Shares grow with each op that is visited, so
/// the start of a function cannot use up what its end would need, nor one rule what another would.
#[derive(Default)]
pub(super) struct BackOff {
    sweep: Sweep,
    visited: usize,
    /// The number of nodes when the sweep began.
    nodes: usize,
    /// By the address of a rule.
    firings: FxHashMap<usize, usize>,
}

impl BackOff {
    fn share(&self, rate: usize) -> usize {
        (self.visited + HEAD_START) * rate / 16
    }

    pub(super) fn allows(&self, entry: &Entry, nodes: usize) -> bool {
        let fired = self.firings.get(&std::ptr::from_ref(entry.rule).addr());
        fired.is_none_or(|&fired| fired < self.share(self.sweep.firings))
            && (entry.is_built_in || nodes < self.nodes + self.share(self.sweep.nodes))
    }

    pub(super) fn charge(&mut self, rule: &Rule) {
        *self.firings.entry(std::ptr::from_ref(rule).addr()).or_default() += 1;
    }
}

fn is_generic(graph: &Graph, id: Id) -> bool {
    let node = graph.node(id);
    !node.op().is_machine() && !node.is_given() && !node.is_operand_list()
}

/// Whether a pattern at this node may reach a variant, one or two ops down.
#[inline]
fn sees_variants(graph: &Graph, id: Id) -> bool {
    let has_variants = |class: &Id| graph.class(*class).has_variants;
    let mut operands = graph.node(id).operands().iter();
    graph.has_variants
        && operands
            .any(|it| has_variants(it) || graph.node(*it).operands().iter().any(has_variants))
}

impl FunctionGraph<'_> {
    /// Makes one sweep, and says whether any rule fired.
    pub(crate) fn explore(
        &mut self,
        extraction: &Extraction,
        sweep: Sweep,
        form: OperandForm<'_>,
    ) -> bool {
        let (nodes, fired) = (self.graph().node_count(), self.rewriter.fired);
        self.rewriter.back_off = BackOff { sweep, nodes, ..BackOff::default() };
        self.rewriter.graph_mut().is_thorough = sweep.is_thorough;
        for id in self.ops_of(extraction) {
            self.rewriter.back_off.visited += 1;
            let (graph, rules) = (self.graph(), self.rewriter.rules);
            let has_rules = || rules.program(Phase::Explore, graph.node(id).op()).is_some();
            if sweep.is_thorough || has_rules() || sees_variants(graph, id) {
                self.explore_node(id, sweep.steps, form);
            }
        }
        self.rewriter.note_size();
        self.rewriter.fired > fired
    }

    /// The generic nodes that an extraction computes, alone or inside a larger pattern, operands first.
    fn ops_of(&self, extraction: &Extraction) -> Vec<Id> {
        let graph = self.graph();
        let mut is_part = vec![false; graph.node_count()];
        extraction.classes().for_each(|class| is_part[usize::from(class)] = true);
        let mut ops = Vec::with_capacity(graph.node_count() / 2);
        for id in (0..graph.node_count()).rev().map(Id::from) {
            if is_part[usize::from(graph.find(id))] && is_generic(graph, id) {
                ops.push(id);
                for &operand in graph.node(id).operands() {
                    is_part[usize::from(graph.find(operand))] = true;
                }
            }
        }
        ops.reverse();
        ops
    }

    /// Adds the variants of a node, and of the nodes that those are made of.
    fn explore_node(&mut self, id: Id, steps: u8, form: OperandForm<'_>) {
        let rewriter = &mut self.rewriter;
        if rewriter.is_spent() {
            return;
        }
        let (first, fired) = (rewriter.graph().node_count(), rewriter.fired);
        let sees_variants = sees_variants(rewriter.graph(), id);
        let mut offers = Offers::new();
        if steps > 0 {
            rewriter.offers(id, Phase::Explore, &mut offers);
        }
        let explored = offers.len();
        let has_all = rewriter.back_off.sweep.is_thorough;
        // What the function had as an instruction has met every combine already.
        let is_new_to_all = has_all && rewriter.graph().class(id).home == Point::NONE;
        if sees_variants || is_new_to_all {
            rewriter.must_look_through = !is_new_to_all;
            rewriter.offers(id, if has_all { Phase::Combine } else { Phase::Cleanup }, &mut offers);
        }
        for (index, offer) in offers.iter().enumerate() {
            let before = rewriter.fired;
            rewriter.combine_by(offer, id, Link::Refines);
            if rewriter.fired == before {
                continue;
            } else if index >= explored {
                rewriter.open_simplification(offer, id);
            }
            // The function may compute the other side anyway, and then either can serve for both.
            let graph = rewriter.graph_mut();
            if offer.is_equal
                && graph.uses(offer.result) > 0
                && graph.variants(id).contains(&offer.result)
                && graph.class(offer.result).latest == graph.class(id).latest
                && graph.facts(offer.result).uniformity == graph.facts(id).uniformity
                && !graph.node(offer.result).is_given()
                && graph.node(id).point() == Point::NONE
            {
                graph.add_refinement(offer.result, id);
            }
        }
        let built = first..rewriter.graph().node_count();
        for new in built.map(Id::from).filter(|_| steps > 0) {
            if is_generic(self.graph(), new) && self.graph().class(new).forward.is_none() {
                self.explore_node(new, steps - 1, form);
            }
        }
        if self.lowered.has(self.graph().find(id)) {
            if sees_variants {
                self.rewriter.must_look_through = true;
                self.rewriter.lower(id, form);
            }
            if self.rewriter.fired > fired {
                let targets: SmallVec<[Id; 8]> = self.graph().refinements(id).collect();
                self.lower_from(targets.into_vec(), form);
            }
        }
    }
}
