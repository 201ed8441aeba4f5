//! The types that an op or a rule accepts.

use std::cmp::Ordering;

use super::{Op, Shape};
use crate::ir::Type;
use crate::ops;

/// A set of element types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeClass {
    /// Every type.
    AnyType,
    /// Integers.
    Int,
    /// Floats.
    Float,
    /// Pointers.
    Pointer,
}

impl TypeClass {
    /// Whether this type, or its element, is in the set.
    #[inline]
    pub fn contains(self, ty: Type) -> bool {
        match self {
            TypeClass::AnyType => true,
            TypeClass::Int => ty.is_int(),
            TypeClass::Float => ty.is_float(),
            TypeClass::Pointer => ty.is_pointer(),
        }
    }
}

/// An element type in a signature or a rule. Lanes follow from each op's [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeExpr {
    /// This type.
    Exact(Type),
    /// The generic type with this number.
    Variable(u8, TypeClass),
}

impl Op {
    /// The element types of its operands, then of its result.
    pub const fn signature(self) -> &'static [TypeExpr] {
        self.0.signature
    }

    /// Whether it can take operands of these types and give this result.
    ///
    /// Only element types and lanes are checked, not that an extension widens.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        let is_pair = matches!(self.shape(), Shape::Pair(..));
        let types = || operands.iter().copied().chain((!is_pair).then_some(result));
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
            (ops::zext::OP, Ordering::Greater),
            (ops::sext::OP, Ordering::Greater),
            (ops::anyext::OP, Ordering::Greater),
            (ops::fpext::OP, Ordering::Greater),
            (ops::trunc::OP, Ordering::Less),
            (ops::fptrunc::OP, Ordering::Less),
            (ops::bitcast::OP, Ordering::Equal),
        ];
        let casts = if self.arity() == 1 { &CASTS[..] } else { &[] };
        casts.iter().find(|(op, _)| *op == self).map(|&(_, direction)| direction)
    }

    pub(crate) fn accepts_lanes(self, operands: &[Type], result: Type) -> bool {
        let lanes = match self.shape() {
            Shape::Lanewise => result.lanes(),
            Shape::Pair(..) => operands[0].lanes(),
            Shape::Scalar => return result.lanes().is_none(),
            Shape::LikeOperand(index) => {
                return result.lanes() == operands[usize::from(index)].lanes();
            }
            Shape::Whole => return true,
        };
        operands.iter().enumerate().all(|(index, ty)| match ty.lanes() {
            _ if self.is_immediate(index) => ty.lanes().is_none(),
            None if index == 0 && self == crate::ops::select::OP => true,
            found => found == lanes,
        })
    }
}
