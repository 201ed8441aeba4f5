//! The constants of IR, from plain bits to aggregates, addresses and constant expressions. A
//! constant does not store its type, which the value or global that holds it knows.

use std::sync::Arc;

use super::{GlobalId, Type};
use crate::op::{Flags, Op};

/// A constant, whose type its holder knows.
///
/// Each value has one form: a vector whose lanes are all the same bits, all poison or all undef
/// is that lane's constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// An integer, a float's encoding or a predicate, in every lane. Zero is also the null pointer.
    Bits(u128),
    /// `poison`.
    Poison,
    /// `undef`.
    Undef,
    /// `zeroinitializer` of a compound type.
    Zero,
    /// The lanes of a vector, or the members of an array or a struct.
    Elements(Arc<[TypedConstant]>),
    /// The address of a variable or function.
    Global(GlobalId),
    /// An array of `i8`, written as a string.
    Bytes(Arc<[u8]>),
    /// A constant expression.
    Expression(Arc<Expression>),
    /// A constant that is only passed through, as it is written.
    Opaque(Arc<str>),
}

impl Constant {
    /// The zero of a type.
    pub fn zero(ty: Type) -> Constant {
        if ty.is_compound() { Constant::Zero } else { Constant::Bits(0) }
    }

    /// The vector with these lanes, in its one form.
    pub fn vector(lanes: Vec<TypedConstant>) -> Constant {
        match lanes.first().map(|lane| &lane.value) {
            Some(first @ (Constant::Bits(_) | Constant::Poison | Constant::Undef))
                if lanes.iter().all(|lane| lane.value == *first) =>
            {
                first.clone()
            }
            _ => Constant::Elements(lanes.into()),
        }
    }

    /// A lane or member, whose type is `ty`, unless the whole is an expression or opaque.
    pub fn element(&self, index: usize, ty: Type) -> Option<Constant> {
        match self {
            Constant::Bits(_) | Constant::Poison | Constant::Undef => Some(self.clone()),
            Constant::Zero => Some(Constant::zero(ty)),
            Constant::Elements(elements) => Some(elements.get(index)?.value.clone()),
            Constant::Bytes(bytes) => Some(Constant::Bits((*bytes.get(index)?).into())),
            Constant::Global(_) | Constant::Expression(_) | Constant::Opaque(_) => None,
        }
    }
}

/// An instruction on constants, which stands for its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Expression {
    /// What it computes.
    pub kind: ExpressionKind,
    /// Its flags.
    pub flags: Flags,
    /// Its operands, as the instruction would have them.
    pub operands: Vec<TypedConstant>,
}

/// What a constant expression computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExpressionKind {
    /// An op, such as a cast.
    Op(Op),
    /// An address, by indices into this type.
    GetElementPtr(Type),
}

/// A constant with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypedConstant {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub value: Constant,
}
