//! Sorts the values of a pattern into groups that must have the same number of lanes.
//!
//! It takes the nodes of a pattern, and gives each one's group. An instance of the arm then picks a
//! number of lanes for each group, and is dropped if the ops' typing rules object.

use super::form::{Kind, Node};
use crate::op::{Op, Shape, TypeClass, TypeExpr};
use crate::ops::*;
use crate::pattern::TermKind;
use crate::rule::lanes::Lanes;

/// The most groups that vary apart. No pattern that the matcher has room for has more.
pub(super) const MAX_GROUPS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    Fixed(Lanes),
    /// The one with this number among those whose lanes are open.
    Open(usize),
}

pub(super) struct Groups {
    /// By node of the pattern.
    pub(super) of_node: Vec<Group>,
    /// How many are open.
    pub(super) open: usize,
}

/// What an op's typing says of the lanes of one operand.
enum Tie {
    Free,
    Scalar,
    Result,
    FirstOperand,
}

fn tie(op: Op, index: usize) -> Tie {
    match (op.shape(), index) {
        _ if op.is_immediate(index) || op == getelementptr::OP => Tie::Scalar,
        // A scalar condition may choose between vectors.
        (_, 0) if op == select::OP => Tie::Free,
        (_, 1) if op == shufflevector::OP => Tie::FirstOperand,
        (_, 1..) if op == extractelement::OP || op == insertelement::OP => Tie::Scalar,
        (_, 1) if op == load::OP || op == store::OP => Tie::Scalar,
        (_, 1..) if op == phi::OP => Tie::Result,
        (Shape::Lanewise, _) => Tie::Result,
        (Shape::LikeOperand(like), _) if usize::from(like) == index => Tie::Result,
        _ => Tie::Free,
    }
}

impl Groups {
    pub(super) fn of(pattern: &[Node]) -> Groups {
        let mut leaders: Vec<usize> = (0..pattern.len()).collect();
        let mut join = |a: usize, b: usize| {
            let (from, to) = (leaders[a], leaders[b]);
            leaders.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
        };
        let mut fixed: Vec<(usize, Lanes)> = Vec::new();
        for (id, node) in pattern.iter().enumerate() {
            let has_no_lanes = matches!(node.ty, TypeExpr::Exact(_))
                && node.ty.class() == TypeClass::AnyType
                || node.ty.class() == TypeClass::Aggregate;
            fixed.extend(has_no_lanes.then_some((id, None)));
            match &node.kind {
                Kind::Literal(TermKind::Vector(lanes)) => {
                    fixed.push((id, Some(lanes.len() as u32)))
                }
                Kind::Apply(op, operands, _) => {
                    let is_scalar = matches!(op.shape(), Shape::Scalar | Shape::Reduce(_));
                    fixed.extend((is_scalar || *op == getelementptr::OP).then_some((id, None)));
                    for (index, &operand) in operands.iter().enumerate() {
                        match tie(*op, index) {
                            Tie::Free => {}
                            Tie::Scalar => fixed.push((operand, None)),
                            Tie::Result => join(operand, id),
                            Tie::FirstOperand => join(operand, operands[0]),
                        }
                    }
                }
                _ => {}
            }
        }
        let mut open = Vec::new();
        let group = |&leader: &usize| {
            if let Some(&(_, lanes)) = fixed.iter().find(|it| leaders[it.0] == leader) {
                return Group::Fixed(lanes);
            }
            let number = open.iter().position(|&it| it == leader).unwrap_or_else(|| {
                open.push(leader);
                open.len() - 1
            });
            Group::Open(number.min(MAX_GROUPS - 1))
        };
        let of_node = leaders.iter().map(group).collect();
        Groups { of_node, open: open.len().min(MAX_GROUPS) }
    }
}
