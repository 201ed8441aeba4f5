//! The members of aggregates, and the two that a `with.overflow` call gives.
//!
//! It takes a node that reads or writes a member, and gives its type or its constant. It takes a
//! test for overflow, and adds the call by which IR writes it.
//!
//! Rules see such a call as two unrelated ops, such as `add` and `uadd_overflows`. IR cannot write
//! the second, so it has an edge to an `extractvalue` of the call. The sum has one too, which
//! extraction follows if the call is there anyway.

use egg::Id;

use super::rewrite::Rewriter;
use crate::graph::Node;
use crate::ir::{Constant, Type, TypedConstant};
use crate::op::{Flags, Op, Shape};
use crate::ops::{extractvalue, insertvalue};

/// A constant with more members than this is not written out to change one of them.
const MAX_FOLDED_MEMBERS: u64 = 16;

impl Rewriter<'_> {
    /// The index that a class is, and the type of the member there.
    fn member(&self, aggregate: Id, index: Id) -> Option<(usize, Type)> {
        let (types, ty) = (self.sizes?.types(), self.graph().node(aggregate).ty());
        let index = u64::try_from(self.graph().node(index).bits()?).ok()?;
        (index < types.member_count(ty)?).then_some(())?;
        Some((index as usize, types.member(ty, index)?.0))
    }

    /// Whether an `extractvalue` or `insertvalue` names a member that exists, with its type.
    pub(super) fn is_member_typed(&self, node: &Node) -> bool {
        let (aggregate, ty, index) = match *node.operands() {
            [aggregate, index] => (aggregate, node.ty(), index),
            [aggregate, member, index] => (aggregate, self.graph().node(member).ty(), index),
            _ => return false,
        };
        self.member(aggregate, index).is_some_and(|(_, member)| member == ty)
    }

    /// The constant that an `extractvalue` or `insertvalue` of constants is.
    pub(super) fn fold_member(&self, node: &Node) -> Option<Constant> {
        (node.op() == extractvalue::OP || node.op() == insertvalue::OP).then_some(())?;
        let (graph, operands) = (self.graph(), node.operands());
        let whole = graph.constant(operands[0])?;
        let (index, ty) = self.member(operands[0], *operands.last()?)?;
        if node.op() == extractvalue::OP {
            return whole.element(index, ty);
        }
        let (types, new) = (self.sizes?.types(), graph.constant(operands[1])?);
        let count = types.member_count(node.ty()).filter(|&count| count <= MAX_FOLDED_MEMBERS)?;
        let members = (0..count).map(|at| {
            let ty = types.member(node.ty(), at)?.0;
            let value =
                if at as usize == index { new.clone() } else { whole.element(at as usize, ty)? };
            Some(TypedConstant { ty, value })
        });
        members.collect::<Option<_>>().map(Constant::Elements)
    }

    /// Notes that a `with.overflow` call is in the graph, and gives the ops of its members.
    pub(super) fn note_call(&mut self, call: Id) -> Option<[Op; 2]> {
        let node = *self.graph().node(call);
        let (Shape::Pair(result, test), &[x, y]) = (node.op().shape(), node.operands()) else {
            return None;
        };
        (test.overflow_call() == Some(node.op()) && self.graph().node(x).ty().is_int())
            .then_some(())?;
        self.calls.extend([result, test].map(|op| ((op, x, y), call)));
        Some([result, test])
    }

    /// Offers a member of a call in place of the op that it is, and gives the member's node.
    pub(super) fn offer_member(&mut self, op: Id, call: Id, index: u32) -> Id {
        let (ty, index) = (self.graph().node(op).ty(), self.add_bits(Type::I32, index.into()));
        let member =
            self.class_of_node(Node::new(extractvalue::OP, ty, Flags::NONE, &[call, index]));
        self.graph_mut().add_refinement(op, member);
        member
    }

    /// Links a new node to the call that computes it. For a test, it adds that call if there is none.
    pub(super) fn offer_call(&mut self, id: Id) {
        let node = *self.graph().node(id);
        let (&[x, y], true) = (node.operands(), node.flags().is_empty()) else { return };
        let intrinsic = node.op().overflow_call();
        if let Some(&call) = self.calls.get(&(node.op(), x, y)) {
            self.offer_member(id, call, intrinsic.is_some().into());
        } else if let Some(intrinsic) = intrinsic {
            let ty = self.graph().node(x).ty();
            let pair = self.sizes.and_then(|sizes| sizes.types().find_tuple(&[ty, node.ty()]));
            let call = Node::new(intrinsic, pair.unwrap_or(Type::SEVERAL), Flags::NONE, &[x, y]);
            let call = self.class_of_node(call);
            self.offer_member(id, call, 1);
            self.graph_mut().class_mut(id).fresh += intrinsic.cost();
            if let Some([result, _]) = self.note_call(call)
                && let Some(sum) = self.lookup(Node::new(result, ty, Flags::NONE, &[x, y]))
            {
                self.offer_member(sum, call, 0);
            }
        }
    }
}
