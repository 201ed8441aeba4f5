//! Checks the types that an op is applied to.
//!
//! It takes an op with the types of its operands and result, and says whether they fit. It is here
//! because casts, comparisons and the ops that move lanes have typing rules that their signatures
//! cannot state.

use std::cmp::Ordering;

use super::*;
use crate::op::{Flags, Op, Shape, TypeExpr};
use crate::types::{Type, TypeKind};

/// What becomes of an op in a rule's result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Built {
    /// It is a cast to the type that its operand has already.
    Operand,
    /// This op. A `reshape` that keeps the lanes is a `bitcast`.
    Op(Op),
}

impl Op {
    /// What a result builds for it, on types that fit its signature. Nothing, if they are wrong.
    #[inline]
    pub(crate) fn as_built(self, operands: &[Type], result: Type) -> Option<Built> {
        let is_cast =
            || self.resizing().is_some() || self == reshape::OP || self == addrspacecast::OP;
        let op = match *operands {
            [from] if from == result && is_cast() => return Some(Built::Operand),
            [from] if self == reshape::OP && from.lanes() == result.lanes() => bitcast::OP,
            _ => self,
        };
        let is_scalar = result.lanes().is_none() && operands.iter().all(|ty| ty.lanes().is_none());
        ((is_scalar || op.accepts_lanes(operands, result)) && op.keeps_type_rules(operands, result))
            .then_some(Built::Op(op))
    }

    /// Whether none of its generic types is `void` or a predicate, which are no values in IR.
    pub(crate) fn takes_values(self, operands: &[Type], result: Type) -> bool {
        let is_value = |ty: &Type| !matches!(ty.kind(), TypeKind::Void | TypeKind::Condition);
        let mut places = self.signature().iter().zip(operands.iter().chain([&result]));
        places.all(|(declared, ty)| matches!(declared, TypeExpr::Exact(_)) || is_value(ty))
    }

    /// The flags that it may carry when its result has this type.
    #[inline]
    pub(crate) fn flags_at(self, result: Type) -> Flags {
        if self == select::OP && !result.is_float() { Flags::NPO } else { self.flags() }
    }

    /// Whether it can take operands of these types and give this result.
    ///
    /// Only element types and lanes are checked, not that an extension widens.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        let signature = self.signature();
        let is_struct = matches!(self.shape(), Shape::Pair(..) | Shape::Results(_));
        let fits = |place: usize, ty: Type| match signature[place] {
            TypeExpr::Exact(exact) => ty.element() == exact,
            open @ (TypeExpr::Variable(_, class) | TypeExpr::Computed { class, .. }) => {
                match signature[..place].iter().position(|&earlier| earlier == open) {
                    Some(first) => operands[first].element() == ty.element(),
                    None => class.contains(ty),
                }
            }
        };
        operands.len() == self.arity()
            && operands.iter().enumerate().all(|(place, &ty)| fits(place, ty))
            && (is_struct || fits(operands.len(), result))
            && self.accepts_lanes(operands, result)
    }

    /// Whether types that fit its signature, and its shape, also keep its other rules.
    fn keeps_type_rules(self, operands: &[Type], result: Type) -> bool {
        let is_vector = |ty: &Type| ty.lanes().is_some();
        let size = |ty: Type| ty.scalar_bits() * ty.lanes().unwrap_or(1);
        let is_number = |ty: Type| ty.is_int() || ty.is_float();
        let is_bytes = |ty: Type| size(ty) > 0 && ty.scalar_bits().is_multiple_of(8);
        let is = |op: Op| self == op;
        match *operands {
            [from] if is(bitcast::OP) || is(reshape::OP) => {
                let is_castable = is_number(from) && is_number(result)
                    || from.is_pointer() && from.element() == result.element();
                is_castable && size(from) == size(result)
            }
            [from] if let Some(direction) = self.resizing() => {
                result.scalar_bits().cmp(&from.scalar_bits()) == direction
            }
            [from] if is(addrspacecast::OP) => from != result,
            [_] if is(bswap::OP) => result.scalar_bits().is_multiple_of(16),
            [vector] if matches!(self.shape(), Shape::Reduce(_)) => is_vector(&vector),
            [_, _] if is(ucmp::OP) || is(scmp::OP) => result.scalar_bits() > 1,
            [_, a, _] if is(icmp::OP) => a.is_int() || a.is_pointer(),
            [vector, ref rest @ ..] if is(extractelement::OP) || is(insertelement::OP) => {
                is_vector(&vector) && !rest.iter().any(is_vector)
            }
            [a, b, mask] if is(shufflevector::OP) => a == b && is_vector(&a) && is_vector(&mask),
            [_, first, second] if is(phi::OP) => first == second,
            [_, _, _] if is(getelementptr::OP) => !is_vector(&result),
            [_, address, _] if is(load::OP) => !is_vector(&address) && is_bytes(result),
            [_, address, value, _] if is(store::OP) => !is_vector(&address) && is_bytes(value),
            _ => true,
        }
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
        let is_misplaced =
            |(index, ty): (usize, &Type)| self.is_immediate(index) && ty.lanes().is_some();
        if operands.iter().enumerate().any(is_misplaced) {
            return false;
        }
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
            _ if self.is_immediate(index) => true,
            None if index == 0 && self == select::OP => true,
            found => found == lanes,
        })
    }
}
