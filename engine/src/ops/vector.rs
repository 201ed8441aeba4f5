//! Ops that move or combine the lanes of a vector.
//!
//! They have no scalar meaning. Each lane of a move's result is a copy, and a reduction is the op in
//! its [`Shape`](crate::op::Shape) folded over the lanes.

use super::{add, and, maximum, maxnum, minimum, minnum, mul, or, smax, smin, umax, umin, xor};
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

/// The sum of the lanes.
#[op(intrinsic = "llvm.vector.reduce.add.{0}", shape = Reduce(add::OP))]
pub fn reduce_add<T: Int>(vector: T) -> T {}

/// The product of the lanes.
#[op(intrinsic = "llvm.vector.reduce.mul.{0}", shape = Reduce(mul::OP))]
pub fn reduce_mul<T: Int>(vector: T) -> T {}

/// The bits that are set in every lane.
#[op(intrinsic = "llvm.vector.reduce.and.{0}", shape = Reduce(and::OP))]
pub fn reduce_and<T: Int>(vector: T) -> T {}

/// The bits that are set in any lane.
#[op(intrinsic = "llvm.vector.reduce.or.{0}", shape = Reduce(or::OP))]
pub fn reduce_or<T: Int>(vector: T) -> T {}

/// The bits that are set in an odd number of lanes.
#[op(intrinsic = "llvm.vector.reduce.xor.{0}", shape = Reduce(xor::OP))]
pub fn reduce_xor<T: Int>(vector: T) -> T {}

/// The least lane, unsigned.
#[op(intrinsic = "llvm.vector.reduce.umin.{0}", shape = Reduce(umin::OP))]
pub fn reduce_umin<T: Int>(vector: T) -> T {}

/// The greatest lane, unsigned.
#[op(intrinsic = "llvm.vector.reduce.umax.{0}", shape = Reduce(umax::OP))]
pub fn reduce_umax<T: Int>(vector: T) -> T {}

/// The least lane, signed.
#[op(intrinsic = "llvm.vector.reduce.smin.{0}", shape = Reduce(smin::OP))]
pub fn reduce_smin<T: Int>(vector: T) -> T {}

/// The greatest lane, signed.
#[op(intrinsic = "llvm.vector.reduce.smax.{0}", shape = Reduce(smax::OP))]
pub fn reduce_smax<T: Int>(vector: T) -> T {}

/// The least lane that is not NaN.
#[op(intrinsic = "llvm.vector.reduce.fmin.{0}", shape = Reduce(minnum::OP), flags = [FastMath])]
pub fn reduce_fmin<T: Float>(vector: T) -> T {}

/// The greatest lane that is not NaN.
#[op(intrinsic = "llvm.vector.reduce.fmax.{0}", shape = Reduce(maxnum::OP), flags = [FastMath])]
pub fn reduce_fmax<T: Float>(vector: T) -> T {}

/// The least lane, with -0 below +0; NaN if any is.
#[op(intrinsic = "llvm.vector.reduce.fminimum.{0}", shape = Reduce(minimum::OP), flags = [FastMath])]
pub fn reduce_fminimum<T: Float>(vector: T) -> T {}

/// The greatest lane, with -0 below +0; NaN if any is.
#[op(intrinsic = "llvm.vector.reduce.fmaximum.{0}", shape = Reduce(maximum::OP), flags = [FastMath])]
pub fn reduce_fmaximum<T: Float>(vector: T) -> T {}
