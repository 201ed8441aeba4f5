//! Applies legalization and selection rules, and the alternatives that compete with them.
//!
//! It takes a loaded e-graph, starts at the classes that the skeleton uses, and works towards the
//! leaves, so it visits only what may be needed. Each result is one more refinement edge.

use egg::Id;
use smallvec::SmallVec;

use super::load::FunctionGraph;
use super::rewrite::{Offers, Rewriter};
use crate::graph::{EGraph, Graph, Node, Slots};
use crate::op::{Flags, Op};
use crate::rule::{ArmId, Phase};
use crate::semantics::FloatMode;
use crate::trace::Link;

/// Stops legalization rules that would expand each other's results for ever.
const MAX_EXPANSION: usize = 4096;

/// Gives the wrapper in which a machine node can also take one of its operands.
pub(crate) type OperandForm<'a> = &'a dyn Fn(&Graph, &Node, usize) -> Option<Op>;

/// Which classes have been lowered.
#[derive(Default)]
pub(super) struct Lowered {
    is_done: Vec<bool>,
    /// Nothing more is lowered once there are this many nodes.
    limit: usize,
}

impl Lowered {
    pub(super) fn has(&self, class: Id) -> bool {
        self.is_done.get(usize::from(class)) == Some(&true)
    }
}

impl FunctionGraph<'_> {
    /// Lowers every class that the skeleton may need. No classes merge from here on.
    pub(crate) fn lower(&mut self, form: OperandForm<'_>) {
        let rewriter = &mut self.rewriter;
        // An expansion may rebuild a node that a combine replaced, and must then get that node.
        for id in std::mem::take(&mut rewriter.replaced_early) {
            rewriter.graph_mut().class_mut(id).forward = None;
        }
        rewriter.phase = Phase::Cleanup;
        self.lowered.limit = rewriter.graph().node_count().saturating_mul(MAX_EXPANSION);
        self.lower_from(self.roots.clone(), form);
        self.rewriter.note_size();
    }

    /// Lowers these classes, and all that their instructions may need.
    pub(super) fn lower_from(&mut self, mut work: Vec<Id>, form: OperandForm<'_>) {
        let (rewriter, Lowered { is_done, limit }) = (&mut self.rewriter, &mut self.lowered);
        while let Some(class) = work.pop() {
            if is_done.len() < rewriter.graph().node_count() {
                is_done.resize(2 * rewriter.graph().node_count(), false);
            }
            let class = rewriter.graph().find(class);
            if std::mem::replace(&mut is_done[usize::from(class)], true) {
                continue;
            }
            let mut visit = |rewriter: &mut Rewriter<'_>, member: Id| {
                let node = rewriter.graph().node(member);
                if node.op().is_machine() || node.is_operand_list() {
                    node.operands().iter().for_each(|&operand| work.push(operand));
                } else if node.input().is_none() && rewriter.graph().node_count() < *limit {
                    rewriter.lower(member, form);
                }
            };
            if rewriter.graph().is_alone(class) {
                visit(rewriter, class);
            } else {
                let members: SmallVec<[Id; 4]> = rewriter.graph().members(class).collect();
                members.into_iter().for_each(|member| visit(rewriter, member));
            }
            rewriter.graph().refinements(class).for_each(|target| work.push(target));
        }
    }

    /// Frees egg's own tables, once no more nodes will be added. Extraction reuses their memory.
    pub(crate) fn keep_only_index(&mut self) {
        let graph =
            std::mem::replace(self.rewriter.graph_mut(), Graph::new(FloatMode::default(), 0));
        (self.rewriter.egraph, self.rewriter.deferred) = (EGraph::new(graph), None);
    }
}

impl Rewriter<'_> {
    /// Fires the arms that match one node.
    pub(super) fn lower(&mut self, id: Id, form: OperandForm<'_>) {
        let (mut offers, first) = (Offers::new(), self.graph().node_count());
        self.offers(id, Phase::Lower, &mut offers);
        if offers.is_empty() {
            return;
        }
        let mut arms = offers.iter().map(|offer| self.rules.arm(offer.arm));
        let users_rule = arms.find(|arm| !arm.is_built_in).map(|arm| arm.rule.name());
        self.nesting.record(id, first..self.graph().node_count(), users_rule);
        for offer in &offers {
            let is_combine = self.rules.arm(offer.arm).is_combine;
            if (!is_combine || self.may_fire(offer.arm))
                && self.link(Some(offer.arm), id, offer.result, Link::Refines)
            {
                self.offer_forms(offer.arm, id, offer.result, form);
            }
        }
    }

    /// Offers an instruction again with its operands in the other forms that it can take them in.
    /// A wrapper means its operand, so each of these means what the instruction does.
    fn offer_forms(&mut self, arm: ArmId, id: Id, instruction: Id, form: OperandForm<'_>) {
        let node = *self.graph().node(instruction);
        if !node.op().is_machine() || node.holds() != Slots::Direct {
            return;
        }
        let mut forms = Vec::<Node>::new();
        for (index, &operand) in node.operands().iter().enumerate() {
            let Some(wrapper) = form(self.graph(), &node, index) else { continue };
            let ty = self.graph().node(operand).ty();
            let wrapped = self.add(Node::new(wrapper, ty, Flags::NONE, &[operand]));
            let earlier = forms.clone().into_iter().chain([node]);
            forms.extend(earlier.map(|it| it.with_operand(index, wrapped)));
        }
        for node in forms {
            let other = self.add(node);
            self.link(Some(arm), id, other, Link::Refines);
        }
    }
}
