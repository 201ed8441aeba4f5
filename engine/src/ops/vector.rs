//! Ops that move lanes. They have no scalar meaning: each lane of the result is a copy.

use crate::op_prelude::*;

/// One lane; poison if the index is out of range.
#[op(instruction = extractelement, shape = Scalar, hides_poison)]
pub fn extractelement<T: AnyType>(vector: T, index: impl Int) -> T {}

/// The vector with one lane replaced; poison if the index is out of range.
#[op(instruction = insertelement, shape = LikeOperand(0), hides_poison)]
pub fn insertelement<T: AnyType>(vector: T, element: T, index: impl Int) -> T {}

/// Lanes of `a` followed by `b`, picked by a constant mask.
#[op(instruction = shufflevector, shape = LikeOperand(2), hides_poison)]
pub fn shufflevector<T: AnyType>(a: T, b: T, mask: I32) -> T {}

/// A `bitcast` that changes the number of lanes, or between a scalar and a vector.
#[op(instruction = bitcast, shape = Whole)]
pub fn reshape<R: AnyType>(a: impl AnyType) -> R {}
