//! What values come to where a condition says that two integers are equal.

use smallvec::SmallVec;

use crate::graph::{Graph, Id, Node};
use crate::op::{Effect, FirstChoice, Scalar, Shape};
use crate::op_prelude::*;
use crate::ops::*;

const DEPTH: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Constant(Bits),
    Class(Id),
}

struct Equality<'a> {
    graph: &'a Graph,
    old: Id,
    new: Id,
}

/// Whether `other` refines `arm` wherever `condition` has the value `given`.
pub(crate) fn refines_where(graph: &Graph, condition: Id, given: bool, arm: Id, other: Id) -> bool {
    let node = graph.node(condition);
    let &[predicate, a, b] = node.operands() else { return false };
    let wanted = if given { Eq.code() } else { Ne.code() };
    // Equal pointers need not point into the same object.
    node.op() == icmp::OP
        && graph.node(predicate).bits() == Some(wanted)
        && graph.node(a).ty().is_int()
        && [(a, b), (b, a)].into_iter().any(|(old, new)| {
            let equality = Equality { graph, old: graph.find(old), new: graph.find(new) };
            !graph.node(old).is_constant()
                && (graph.bits(new).is_some() || !graph.node(new).is_constant())
                && equality.form(arm, true, DEPTH) == equality.form(other, false, DEPTH)
        })
}

impl Equality<'_> {
    /// A simpler form of a class, which may be less poisonous only if `may_refine`.
    fn form(&self, class: Id, may_refine: bool, depth: u32) -> Form {
        let class = self.graph.find(class);
        let (own, node) = if class == self.old {
            (self.new, None)
        } else {
            (class, Some(self.graph.node(class)).filter(|_| depth > 0 && class != self.new))
        };
        let simpler = node.and_then(|node| self.simplify(node, may_refine, depth - 1));
        simpler.or(self.graph.bits(own).map(Form::Constant)).unwrap_or(Form::Class(own))
    }

    fn simplify(&self, node: &Node, may_refine: bool, depth: u32) -> Option<Form> {
        let (op, graph) = (node.op(), self.graph);
        let is_function = matches!(op.effect(), Effect::Pure | Effect::Traps) && op.has_meaning();
        if !is_function || op.shape() != Shape::Lanewise || !node.ty().is_int() || op == freeze::OP
        {
            return None;
        }
        let operands = graph.operands(node);
        let forms = operands.iter().map(|&operand| self.form(operand, may_refine, depth));
        let forms: SmallVec<[Form; 4]> = forms.collect();
        let scalars = forms.iter().zip(&*operands).map(|(form, &operand)| match form {
            Form::Constant(bits) => Some(Scalar::new(graph.node(operand).ty().element(), *bits)),
            Form::Class(_) => None,
        });
        if let Some(scalars) = scalars.collect::<Option<SmallVec<[Scalar; 4]>>>() {
            let ty = node.ty().element();
            let evaluate = |mode| op.evaluate(&scalars, ty, node.flags(), mode, &mut FirstChoice);
            let outcome = graph.mode().if_certain(evaluate)?;
            let is_defined = !(outcome.undefined | outcome.value.poison).is_true();
            return is_defined.then_some(Form::Constant(outcome.value.bits));
        }
        let [a, b] = forms[..] else { return None };
        let is = |form, value: i32| matches!(form, Form::Constant(c) if c.equals(value).is_true());
        let zero = Form::Constant(Bits::new(node.ty().scalar_bits(), 0));
        let is_compared = a == Form::Class(self.new);
        let commutes = op.commute() == crate::op::Commute::Operands;
        let ordered = [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes));
        ordered.into_iter().find_map(|(a, b)| match op {
            _ if [add::OP, sub::OP, or::OP, xor::OP, shl::OP, lshr::OP, ashr::OP].contains(&op)
                && is(b, 0) =>
            {
                Some(a)
            }
            _ if (op == mul::OP && is(b, 1)) || (op == and::OP && is(b, -1)) => Some(a),
            _ if a == b && [and::OP, or::OP].contains(&op) && node.flags().is_empty() => Some(a),
            _ if a == b && [sub::OP, xor::OP].contains(&op) && is_compared => Some(zero),
            _ if !may_refine => None,
            _ if [and::OP, mul::OP].contains(&op) && is(b, 0) => Some(b),
            _ => (op == or::OP && is(b, -1)).then_some(b),
        })
    }
}
