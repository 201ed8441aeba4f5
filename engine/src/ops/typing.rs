//! Checks the types that an op is applied to.
//!
//! It takes an op with the types of its operands and result, and says whether they fit. It is here
//! because the casts and `select` have typing rules that their signatures cannot state.

use std::cmp::Ordering;

use super::{anyext, bitcast, fpext, fptrunc, select, sext, trunc, zext};
use crate::op::{Op, Shape, TypeExpr};
use crate::types::Type;

impl Op {
    /// Whether it can take operands of these types and give this result.
    ///
    /// Only element types and lanes are checked, not that an extension widens.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        let is_struct = self.results().is_some();
        let types = || operands.iter().copied().chain((!is_struct).then_some(result));
        let fits = |(&expected, ty): (&TypeExpr, Type)| match expected {
            TypeExpr::Exact(exact) => ty.element() == exact,
            TypeExpr::Variable(_, class) => {
                let mut same =
                    self.signature().iter().zip(types()).filter(|(e, _)| **e == expected);
                class.contains(ty) && same.all(|(_, other)| other.element() == ty.element())
            }
        };
        operands.len() == self.arity()
            && self.signature().iter().zip(types()).all(fits)
            && self.accepts_lanes(operands, result)
    }

    /// For a cast, how the width of its result compares with that of its operand.
    pub(crate) fn resizing(self) -> Option<Ordering> {
        const CASTS: [(Op, Ordering); 7] = [
            (zext::OP, Ordering::Greater),
            (sext::OP, Ordering::Greater),
            (anyext::OP, Ordering::Greater),
            (fpext::OP, Ordering::Greater),
            (trunc::OP, Ordering::Less),
            (fptrunc::OP, Ordering::Less),
            (bitcast::OP, Ordering::Equal),
        ];
        let casts = if self.arity() == 1 { &CASTS[..] } else { &[] };
        casts.iter().find(|(op, _)| *op == self).map(|&(_, direction)| direction)
    }

    pub(crate) fn accepts_lanes(self, operands: &[Type], result: Type) -> bool {
        let lanes = match self.shape() {
            Shape::Lanewise => result.lanes(),
            Shape::Pair(..) | Shape::Results(_) => operands.iter().find_map(|ty| ty.lanes()),
            Shape::Scalar => return result.lanes().is_none(),
            Shape::LikeOperand(index) => {
                return result.lanes() == operands[usize::from(index)].lanes();
            }
            Shape::Whole => return true,
            Shape::Reduce(step) => {
                return matches!(operands, [vector] if vector.lanes().is_some())
                    && operands[0].element() == result
                    && step.accepts(&[result; 2], result);
            }
        };
        operands.iter().enumerate().all(|(index, ty)| match ty.lanes() {
            _ if self.is_immediate(index) => ty.lanes().is_none(),
            None if index == 0 && self == select::OP => true,
            found => found == lanes,
        })
    }
}
