//! The types that rules are written in.
//!
//! A value of one of them stands for a node of the arm that is being built, so rustc's inference
//! gives every node of a pattern or a result its type.

use std::marker::PhantomData;

use super::TermId;
use crate::op::{TypeClass, TypeExpr};
use crate::types::Type;

/// A value whose type is `T`, or a vector of `T`.
pub type V<T> = T;

/// Any type of value.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a type of IR value")]
pub trait AnyType: Copy {
    #[doc(hidden)]
    const TYPE: TypeExpr;

    #[doc(hidden)]
    fn from_term(term: TermId) -> Self;

    #[doc(hidden)]
    fn term(self) -> TermId;
}

/// An integer type.
#[diagnostic::on_unimplemented(message = "expected an integer type, found `{Self}`")]
pub trait Int: AnyType {}

/// A floating-point type.
#[diagnostic::on_unimplemented(message = "expected a floating-point type, found `{Self}`")]
pub trait Float: AnyType {}

/// A pointer type.
#[diagnostic::on_unimplemented(message = "expected a pointer type, found `{Self}`")]
pub trait Pointer: AnyType {}

/// A struct or an array.
#[diagnostic::on_unimplemented(message = "expected a struct or an array type, found `{Self}`")]
pub trait Aggregate: AnyType {}

macro_rules! value_types {
    ($($(#[$doc:meta])* $name:ident $([$number:ident])? $(: $class:ident)? = $ty:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name $(<const $number: u8>)? (TermId);

        impl $(<const $number: u8>)? AnyType for $name $(<$number>)? {
            const TYPE: TypeExpr = $ty;

            fn from_term(term: TermId) -> Self {
                Self(term)
            }

            fn term(self) -> TermId {
                self.0
            }
        }

        value_types!(@class $name [$($number)?] $($class)?);
    )*};
    (@class $name:ident [$($number:ident)?] $class:ident) => {
        impl $(<const $number: u8>)? $class for $name $(<$number>)? {}
    };
    (@class $name:ident [$($number:ident)?]) => {};
}

value_types! {
    /// `i1`.
    I1: Int = TypeExpr::Exact(Type::I1);
    /// `i8`.
    I8: Int = TypeExpr::Exact(Type::I8);
    /// `i16`.
    I16: Int = TypeExpr::Exact(Type::I16);
    /// `i32`.
    I32: Int = TypeExpr::Exact(Type::I32);
    /// `i64`.
    I64: Int = TypeExpr::Exact(Type::I64);
    /// `i128`.
    I128: Int = TypeExpr::Exact(Type::I128);
    /// `half`.
    F16: Float = TypeExpr::Exact(Type::F16);
    /// `float`.
    F32: Float = TypeExpr::Exact(Type::F32);
    /// `double`.
    F64: Float = TypeExpr::Exact(Type::F64);
    /// The result of an op that has none.
    Void = TypeExpr::Exact(Type::VOID);
    /// The predicate of an `icmp`.
    IntCondition = TypeExpr::Exact(Type::INT_CONDITION);
    /// The predicate of an `fcmp`.
    FloatCondition = TypeExpr::Exact(Type::FLOAT_CONDITION);
    /// The contents of memory at some point of a block.
    Memory = TypeExpr::Exact(Type::MEMORY);
    /// Which of its two incoming edges led to the block of a `phi`.
    Edge = TypeExpr::Exact(Type::EDGE);
    /// What a rule's `T: AnyType` is instantiated with.
    AnyTypeVariable[N] = TypeExpr::Variable(N, TypeClass::AnyType);
    /// What a rule's `T: Int` is instantiated with.
    IntVariable[N]: Int = TypeExpr::Variable(N, TypeClass::Int);
    /// What a rule's `T: Float` is instantiated with.
    FloatVariable[N]: Float = TypeExpr::Variable(N, TypeClass::Float);
    /// What a rule's `T: Pointer` is instantiated with.
    PointerVariable[N]: Pointer = TypeExpr::Variable(N, TypeClass::Pointer);
    /// What a rule's `T: Aggregate` is instantiated with.
    AggregateVariable[N]: Aggregate = TypeExpr::Variable(N, TypeClass::Aggregate);
}

macro_rules! computed_types {
    ($($(#[$doc:meta])* $name:ident = $doublings:literal, $class:expr; $($from:ident => $to:ident),*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(TermId, PhantomData<T>);

        impl<T: AnyType> AnyType for $name<T> {
            const TYPE: TypeExpr = T::TYPE.scaled($doublings, $class);

            fn from_term(term: TermId) -> Self {
                Self(term, PhantomData)
            }

            fn term(self) -> TermId {
                self.0
            }
        }

        $(impl<T: $from> $to for $name<T> {})*
    )*};
}

computed_types! {
    /// The integer or float that is twice as wide as `T`. An arm does not fire where there is none.
    Wide = 1, T::TYPE.class(); Int => Int, Float => Float;
    /// The integer or float that is half as wide as `T`. An arm does not fire where there is none.
    Narrow = -1, T::TYPE.class(); Int => Int, Float => Float;
    /// The integer that is as wide as the float `T`.
    IntOf = 0, TypeClass::Int; Float => Int;
    /// The float that is as wide as the integer `T`. An arm does not fire where there is none.
    FloatOf = 0, TypeClass::Float; Int => Float;
}
