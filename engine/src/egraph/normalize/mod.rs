//! Normal forms of whole expressions, which no pattern of a fixed shape can reach.
//!
//! Each is a refinement that carries no flag and uses each of its inputs once, so it holds for
//! poison and undef alike.

mod demanded;
mod lanes;
mod linear;
mod truth_table;

use egg::Id;

use super::rewrite::Rewriter;
use crate::graph::Node;
use crate::ir::{Constant, Type};
use crate::op::{Flags, Op, Shape};

impl Rewriter<'_> {
    /// A smaller expression for a node, if one of the normal forms gives one.
    pub(super) fn normalize(&mut self, id: Id) -> Option<Id> {
        let on_integers = [truth_table::simplify, linear::simplify, demanded::simplify];
        let forms = if self.graph().node(id).ty().is_int() { &on_integers[..] } else { &[] };
        let normal =
            lanes::simplify(self, id).or_else(|| forms.iter().find_map(|form| form(self, id)))?;
        (normal != self.graph().find(id)).then_some(normal)
    }

    fn build(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let id = self.add(Node::new(op, ty, Flags::NONE, operands));
        self.graph().best(id)
    }

    fn build_with(&mut self, op: Op, operand: Id, bits: u128) -> Id {
        let ty = self.graph().node(operand).ty();
        let constant = self.add_bits(ty, bits & crate::graph::low_bits(ty.scalar_bits()));
        self.build(op, ty, &[operand, constant])
    }

    /// Refines each constant operand that is a splat but for poison or undef lanes to that splat,
    /// which patterns can match.
    #[inline]
    pub(super) fn fill_open_lanes(&mut self, node: &mut Node) {
        if node.ty().lanes().is_none()
            || node.op().shape() != Shape::Lanewise
            || !self.rules.normalizes()
        {
            return;
        }
        for operand in egg::Language::children_mut(node) {
            let Some(Constant::Elements(lanes)) = self.graph().constant(*operand) else { continue };
            let is_given = |lane: &&Constant| !matches!(lane, Constant::Poison | Constant::Undef);
            let mut given = lanes.iter().map(|lane| &lane.value).filter(is_given);
            if let Some(first @ &Constant::Bits(bits)) = given.next()
                && given.all(|lane| lane == first)
            {
                *operand = self.add_bits(self.graph().node(*operand).ty(), bits);
            }
        }
    }
}
