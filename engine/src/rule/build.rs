//! Builds arms as data.

use crate::op::{Op, TypeExpr};

/// A node of the arm that is being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermId(u16);

/// Applies an op.
pub fn apply(_op: Op, operands: &[TermId], _ty: TypeExpr) -> TermId {
    TermId(operands.len() as u16)
}
