//! Simplifies an instruction with what the branches and assumptions before it say.
//!
//! It takes the class that an instruction was loaded as, and gives one that is right at that
//! instruction. Such a class stands only for the instruction's value, all of whose uses the same
//! conditions dominate. It gets no edge and no union, so no other user of the first class sees it.

use egg::Id;
use smallvec::SmallVec;

use super::Loader;
use crate::analysis::premises::Overlay;
use crate::egraph::instantiate::Instance;
use crate::egraph::motion::is_nondeterministic;
use crate::egraph::rewrite::Rewriter;
use crate::graph::Point;
use crate::ir::{Kind, Type, ValueId};
use crate::op::condition::names::{Eq, Ne};
use crate::rule::search::{Found, Query};
use crate::rule::{ArmId, Phase};
use crate::semantics::Bits;

/// How often one instruction is rewritten in turn.
const MAX_STEPS: usize = 3;
/// The default of a `switch` with more cases than this learns nothing.
const MAX_EXCLUDED_CASES: usize = 8;

impl Loader<'_, '_> {
    /// Learns from an `llvm.assume`, and notes which edge of a terminator leads to each block.
    pub(super) fn learn_from(&mut self, id: ValueId) {
        let value = &self.body[id];
        for (index, &target) in value.successors().iter().enumerate() {
            if self.cfg.predecessors(target).len() == 1 {
                self.entries.insert(target, (id, index));
            }
        }
        let callee = self.function.rewriter.sizes.and_then(|it| it.module.callee_name(value));
        if let (Some("llvm.assume"), Some(&condition)) = (callee, value.operands.first()) {
            let condition = self.class(condition);
            self.premises.learn(self.function.graph(), self.block, condition, true);
        }
    }

    /// Learns from the one edge that leads to the block which is being loaded.
    pub(super) fn learn_from_entry(&mut self) {
        let Some((last, index)) = self.entries.remove(&self.block) else { return };
        let (value, block) = (&self.body[last], self.block);
        let (predicate, cases) = match (&value.kind, index) {
            (Kind::Branch(_), _) => {
                let condition = self.class(value.operands[0]);
                return self.premises.learn(self.function.graph(), block, condition, index == 0);
            }
            (Kind::Switch(_), 1..) => (Eq.code(), &value.operands[index..=index]),
            (Kind::Switch(_), 0) => (Ne.code(), &value.operands[1..]),
            _ => return,
        };
        for &case in cases.iter().filter(|_| cases.len() <= MAX_EXCLUDED_CASES) {
            let (tested, case) = (self.class(value.operands[0]), self.class(case));
            let graph = self.function.graph();
            self.premises.learn_comparison(graph, block, Bits::new(4, predicate), tested, case);
        }
    }

    fn overlay(&mut self, class: Id) -> Option<Overlay> {
        self.premises.overlay(self.function.rewriter.graph_mut(), self.cfg, self.block, class)
    }

    /// The constant that a class is here, though not everywhere.
    fn constant_here(&mut self, class: Id, overlay: &Overlay) -> Option<Id> {
        let rewriter = &mut self.function.rewriter;
        let bits =
            overlay.value(rewriter.graph(), class).filter(|_| rewriter.rules.normalizes())?;
        let constant = rewriter.add_bits(rewriter.graph().node(class).ty(), bits);
        rewriter.note_firing(None, class, constant, crate::trace::Link::Replaces);
        Some(constant)
    }

    /// The constant that an operand is at the instruction which is being loaded.
    pub(super) fn operand_here(&mut self, class: Id) -> Option<Id> {
        let graph = self.function.graph();
        let is_tested =
            graph.node(class).ty() == Type::I1 || self.premises.are_about(graph.find(class));
        let overlay = is_tested.then(|| self.overlay(class))??;
        self.constant_here(class, &overlay)
    }

    /// A class that is as good as `class` at the instruction which is being loaded.
    pub(super) fn simplify_here(&mut self, mut class: Id) -> Id {
        for _ in 0..MAX_STEPS {
            let Some(mut overlay) = self.overlay(class) else { break };
            if let Some(constant) = self.constant_here(class, &overlay) {
                return constant;
            }
            let rewriter = &mut self.function.rewriter;
            let Some((arm, result)) = rewriter.best_under(class, &mut overlay) else { break };
            if !rewriter.may_fire(arm) {
                break;
            }
            rewriter.note_firing(Some(arm), class, result, crate::trace::Link::Replaces);
            class = result;
        }
        class
    }
}

impl Rewriter<'_> {
    /// The best result of the arms whose guards hold only under an overlay, if it is no worse.
    fn best_under(&mut self, root: Id, overlay: &mut Overlay) -> Option<(ArmId, Id)> {
        let node = *self.graph().node(root);
        // What an earlier instruction computes is free, and its choices must stay as they are.
        let is_own = self.graph().class(root).home == Point::NONE && !is_nondeterministic(&node);
        if !is_own || node.ty() == Type::SEVERAL || self.is_spent() {
            return None;
        }
        let earlier @ (start, _) = self.matches.end();
        let program = self.rules.program(Phase::Combine, node.op())?;
        program.search(&self.egraph.analysis, Query::at(root), &mut self.matches);
        let mut results = SmallVec::<[_; 4]>::new();
        for index in start..self.matches.found.len() {
            let Found { accept, places, .. } = self.matches.found[index];
            let entry = self.rules.arm(accept.arm);
            let mut instance = Instance::new(entry.arm);
            if entry.arm.source.guard.is_none() || instance.bind(self, accept, places).is_ok() {
                continue;
            }
            overlay.swap(self.graph_mut());
            let holds = instance.bind(self, accept, places).is_ok();
            overlay.swap(self.graph_mut());
            if holds
                && instance.confine(node.point() == self.loading)
                && let Some(result) = instance.build(self).filter(|&result| result != root)
            {
                let cost = i64::from(self.graph().class(result).fresh) - i64::from(instance.freed);
                results.extend((cost <= 0).then_some((
                    cost,
                    entry.is_built_in,
                    accept.arm,
                    result,
                )));
            }
        }
        self.matches.truncate(earlier);
        results.into_iter().min().map(|(_, _, arm, result)| (arm, result))
    }
}
