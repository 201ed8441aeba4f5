//! Constant folding, through each op's meaning.

use smallvec::SmallVec;

use crate::graph::{Graph, Node, Slots, leaf};
use crate::ir::{Constant, Type, TypedConstant};
use crate::op::{Effect, FirstChoice, Op, Scalar, Shape};
use crate::semantics::Bits;

/// The constant that refines a node, if its operands settle one.
#[inline]
pub(super) fn fold(graph: &Graph, node: &Node) -> Option<Constant> {
    let operands = || node.operands().iter().map(|&operand| graph.node(operand));
    let may_fold = node.holds() != Slots::Direct
        || operands().all(|operand| operand.operands().is_empty())
        || operands().any(|operand| operand.op() == leaf::poison::OP);
    may_fold.then(|| evaluate(graph, node))?
}

fn evaluate(graph: &Graph, node: &Node) -> Option<Constant> {
    let (op, operands) = (node.op(), graph.operands(node));
    let step = op.reduction_step().unwrap_or(op);
    let is_function = matches!(op.effect(), Effect::Pure | Effect::Traps) && step.has_meaning();
    if !is_function
        || op.is_machine()
        || step.shape() != Shape::Lanewise
        || node.ty().scalar_bits() == 0
    {
        return None;
    }
    let is_poison = |&operand| graph.node(operand).op() == leaf::poison::OP;
    if !step.definition().hides_poison && operands.iter().any(is_poison) {
        return Some(Constant::Poison);
    }
    if !operands.iter().all(|&operand| graph.node(operand).is_constant()) {
        return None;
    }
    let typed =
        |&id| Some(TypedConstant { ty: graph.node(id).ty().element(), value: graph.constant(id)? });
    let constants = operands.iter().map(typed).collect::<Option<SmallVec<[TypedConstant; 4]>>>()?;
    if step != op {
        return fold_reduction(graph, node, step, constants.first()?);
    }
    let has_lanes =
        constants.iter().any(|constant| matches!(constant.value, Constant::Elements(_)));
    let Some(lanes) = node.ty().lanes().filter(|_| has_lanes) else {
        return fold_lane(graph, node, op, &constants, 0);
    };
    let lanes = (0..lanes as usize).map(|lane| fold_lane(graph, node, op, &constants, lane));
    Some(vector(node.ty().element(), lanes.collect::<Option<_>>()?))
}

/// The vector constant with these lanes, in its one form.
pub(crate) fn vector(element: Type, lanes: Vec<Constant>) -> Constant {
    match &lanes[..] {
        [first @ (Constant::Bits(_) | Constant::Poison | Constant::Undef), rest @ ..]
            if rest.iter().all(|lane| lane == first) =>
        {
            first.clone()
        }
        _ => Constant::Elements(
            lanes.into_iter().map(|value| TypedConstant { ty: element, value }).collect(),
        ),
    }
}

fn fold_reduction(
    graph: &Graph,
    node: &Node,
    step: Op,
    vector: &TypedConstant,
) -> Option<Constant> {
    let (ty, lanes) = (node.ty(), graph.node(*node.operands().first()?).ty().lanes()?);
    let lane = |index: u32| vector.value.element(index as usize, ty);
    (1..lanes).try_fold(lane(0)?, |total, index| {
        let operands = [total, lane(index)?].map(|value| TypedConstant { ty, value });
        fold_lane(graph, node, step, &operands, 0)
    })
}

/// One lane of `op`, with the element type and the flags of `node`.
fn fold_lane(
    graph: &Graph,
    node: &Node,
    op: Op,
    operands: &[TypedConstant],
    lane: usize,
) -> Option<Constant> {
    let scalar = |operand: &TypedConstant| {
        let constant = match &operand.value {
            Constant::Elements(lanes) => &lanes.get(lane)?.value,
            splat => splat,
        };
        let width = Some(operand.ty.scalar_bits()).filter(|&width| width > 0)?;
        let (bits, poison) = match *constant {
            Constant::Bits(bits) => (bits, false),
            // Zero is one of the values that an undef may take.
            Constant::Undef => (0, false),
            Constant::Poison => (0, true),
            _ => return None,
        };
        Some(Scalar { ty: operand.ty, bits: Bits::new(width, bits), poison: poison.into() })
    };
    let scalars = operands.iter().map(scalar).collect::<Option<SmallVec<[Scalar; 4]>>>()?;
    let ty = node.ty().element();
    let evaluate = |mode| op.evaluate(&scalars, ty, node.flags(), mode, &mut FirstChoice);
    let outcome = graph.mode().if_certain(evaluate)?;
    if (outcome.undefined | outcome.value.poison).is_true() {
        return Some(Constant::Poison);
    }
    // The only pointer with known bits that IR can write is null.
    outcome.value.bits.known().filter(|&bits| bits == 0 || !ty.is_pointer()).map(Constant::Bits)
}
