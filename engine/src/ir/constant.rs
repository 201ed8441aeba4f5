//! Constants.

use std::sync::Arc;

use super::{GlobalId, Type};

/// A constant, whose type its holder knows.
///
/// Each value has one form: a vector whose lanes are all the same is that lane's constant.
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
}

/// A constant with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypedConstant {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub value: Constant,
}
