//! The members of structs and arrays, one level at a time.

use crate::op_prelude::*;

/// One member.
#[op(shape = Whole, immediates = [index], hides_poison)]
pub fn extractvalue<R: AnyType>(aggregate: impl Aggregate, index: I32) -> R {}

/// The aggregate with one member replaced.
#[op(shape = Scalar, immediates = [index], hides_poison)]
pub fn insertvalue<A: Aggregate>(aggregate: A, member: impl AnyType, index: I32) -> A {}
