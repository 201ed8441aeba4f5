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
    /// A type that follows from the width of a generic one, such as `Wide<T>`.
    #[non_exhaustive]
    Computed {
        /// The number of the generic type.
        variable: u8,
        /// How often its width is doubled; halved, if this is negative.
        doublings: i8,
        /// Whether the type is an integer or a float.
        class: TypeClass,
    },
}

impl TypeExpr {
    /// The integer or float whose width is this one's, doubled some times.
    pub(crate) const fn scaled(self, by: i8, class: TypeClass) -> TypeExpr {
        match self {
            TypeExpr::Exact(ty) => match scale(ty, by, class) {
                Some(scaled) => TypeExpr::Exact(scaled),
                None => panic!("there is no integer or float of that width"),
            },
            TypeExpr::Variable(variable, _) => {
                TypeExpr::Computed { variable, doublings: by, class }
            }
            TypeExpr::Computed { variable, doublings, .. } => {
                TypeExpr::Computed { variable, doublings: doublings + by, class }
            }
        }
    }

    /// The narrowest class that has every type that it may stand for.
    pub(crate) const fn class(self) -> TypeClass {
        match self {
            TypeExpr::Exact(ty) if ty.is_float() => TypeClass::Float,
            TypeExpr::Exact(ty) if ty.is_int() => TypeClass::Int,
            TypeExpr::Exact(_) => TypeClass::AnyType,
            TypeExpr::Variable(_, class) | TypeExpr::Computed { class, .. } => class,
        }
    }

    /// The type that it stands for, given the generic types. A computed one may not exist.
    #[inline]
    pub(crate) fn resolve(self, generic: &[Type]) -> Option<Type> {
        match self {
            TypeExpr::Exact(ty) => Some(ty),
            TypeExpr::Variable(variable, _) => generic.get(usize::from(variable)).copied(),
            TypeExpr::Computed { variable, doublings, class } => {
                scale(*generic.get(usize::from(variable))?, doublings, class)
            }
        }
    }
}

const fn scale(ty: Type, doublings: i8, class: TypeClass) -> Option<Type> {
    let (from, steps) = (ty.scalar_bits(), doublings.unsigned_abs() as u32);
    if !(ty.is_int() || ty.is_float()) || steps > 7 {
        return None;
    }
    let width = if doublings < 0 { from >> steps } else { from << steps };
    match (class, width) {
        _ if doublings < 0 && width << steps != from => None,
        (TypeClass::Float, 16 | 32 | 64) => Some(Type::float(width)),
        (TypeClass::Int, 1..=128) => Some(Type::int(width)),
        _ => None,
    }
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
