//! The types that an op or a rule accepts.

use super::Op;
use crate::types::Type;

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
    /// Structs and arrays.
    Aggregate,
}

impl TypeClass {
    /// Whether this type, or its element, is in the set.
    #[inline]
    pub fn contains(self, ty: Type) -> bool {
        match self {
            TypeClass::AnyType => ty != Type::MEMORY && ty != Type::EDGE,
            TypeClass::Int => ty.is_int(),
            TypeClass::Float => ty.is_float(),
            TypeClass::Pointer => ty.is_pointer(),
            TypeClass::Aggregate => ty.is_compound() && TypeClass::AnyType.contains(ty),
        }
    }
}

/// An element type in a signature or a rule. Lanes follow from each op's [`Shape`](super::Shape).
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

    /// The type of a lanewise op's result, if its operands settle that.
    pub(crate) fn result_type(self, operands: &[Type]) -> Option<Type> {
        let element = match self.signature()[self.arity()] {
            TypeExpr::Exact(ty) => ty,
            open => *self.signature().iter().zip(operands).find(|(it, _)| **it == open)?.1,
        };
        Some(element.with_lanes(operands.iter().find_map(|ty| ty.lanes())))
    }
}
