//! Names for the shapes that LLVM has no instruction for. Each stands in patterns and in results.

use crate::op::Op;
use crate::ops::{insertelement, shufflevector, sub, xor};
use crate::pattern::build::{Poison, either, literal};
use crate::pattern::types::{AnyType, I32, I64, Int};

/// The complement of `x`: `xor(x, -1)`.
pub fn not<T: Int>(x: T) -> T {
    xor(x, literal(-1))
}

/// The negation of `x`: `sub(0, x)`, whose flags it takes.
pub fn neg<T: Int>(x: T) -> T {
    sub(literal(0), x)
}

/// Lets a list of flags follow [`neg()`].
#[doc(hidden)]
#[allow(non_camel_case_types)]
pub enum neg {}

impl neg {
    /// The op that carries the flags.
    pub const OP: Op = sub::OP;
}

/// The vector that has the scalar `x` in every lane, as a shuffle of an insertion into poison.
pub fn splat<T: AnyType>(x: T) -> T {
    let by_long_index = insertelement(literal(Poison), x, literal::<I64>(0));
    let by_short_index = insertelement(literal(Poison), x, literal::<I32>(0));
    shufflevector(either(by_long_index, by_short_index), literal(Poison), literal(0))
}
