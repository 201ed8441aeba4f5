//! Arithmetic that reports overflow or saturates.

use super::{add, mul, sub};
use crate::op_prelude::*;

/// Whether the unsigned sum wraps.
#[op(commutative)]
pub fn uadd_overflows<T: Int>(a: T, b: T) -> I1 {
    a.uadd_overflows(b)
}

/// The unsigned sum, and whether it wraps.
#[op(intrinsic = "llvm.uadd.with.overflow.{0}", shape = Pair(add::OP, uadd_overflows::OP), commutative)]
pub fn uadd_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// Whether the signed sum wraps.
#[op(commutative)]
pub fn sadd_overflows<T: Int>(a: T, b: T) -> I1 {
    a.sadd_overflows(b)
}

/// The signed sum, and whether it wraps.
#[op(intrinsic = "llvm.sadd.with.overflow.{0}", shape = Pair(add::OP, sadd_overflows::OP), commutative)]
pub fn sadd_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// Whether the unsigned difference wraps.
#[op]
pub fn usub_overflows<T: Int>(a: T, b: T) -> I1 {
    a.ult(b)
}

/// The unsigned difference, and whether it wraps.
#[op(intrinsic = "llvm.usub.with.overflow.{0}", shape = Pair(sub::OP, usub_overflows::OP))]
pub fn usub_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// Whether the signed difference wraps.
#[op]
pub fn ssub_overflows<T: Int>(a: T, b: T) -> I1 {
    a.ssub_overflows(b)
}

/// The signed difference, and whether it wraps.
#[op(intrinsic = "llvm.ssub.with.overflow.{0}", shape = Pair(sub::OP, ssub_overflows::OP))]
pub fn ssub_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// Whether the unsigned product wraps.
#[op(commutative)]
pub fn umul_overflows<T: Int>(a: T, b: T) -> I1 {
    a.umul_overflows(b)
}

/// The unsigned product, and whether it wraps.
#[op(intrinsic = "llvm.umul.with.overflow.{0}", shape = Pair(mul::OP, umul_overflows::OP), commutative)]
pub fn umul_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// Whether the signed product wraps.
#[op(commutative)]
pub fn smul_overflows<T: Int>(a: T, b: T) -> I1 {
    a.smul_overflows(b)
}

/// The signed product, and whether it wraps.
#[op(intrinsic = "llvm.smul.with.overflow.{0}", shape = Pair(mul::OP, smul_overflows::OP), commutative)]
pub fn smul_with_overflow<R: AnyType, T: Int>(a: T, b: T) -> R {}

/// The signed limit on the side of `a`.
fn signed_limit(a: Bits) -> Bits {
    a.ashr(a.width() - 1) ^ !Bits::sign_mask(a.width())
}

/// The unsigned sum, saturated.
#[op(intrinsic = "llvm.uadd.sat.{r}", commutative)]
pub fn uadd_sat<T: Int>(a: T, b: T) -> T {
    a.uadd_overflows(b).select(Bits::ones(a.width()), a + b)
}

/// The signed sum, saturated.
#[op(intrinsic = "llvm.sadd.sat.{r}", commutative)]
pub fn sadd_sat<T: Int>(a: T, b: T) -> T {
    a.sadd_overflows(b).select(signed_limit(a), a + b)
}

/// The unsigned difference, saturated.
#[op(intrinsic = "llvm.usub.sat.{r}")]
pub fn usub_sat<T: Int>(a: T, b: T) -> T {
    a.umax(b) - b
}

/// The signed difference, saturated.
#[op(intrinsic = "llvm.ssub.sat.{r}")]
pub fn ssub_sat<T: Int>(a: T, b: T) -> T {
    a.ssub_overflows(b).select(signed_limit(a), a - b)
}

/// An unsigned left shift, saturated.
#[op(intrinsic = "llvm.ushl.sat.{r}")]
pub fn ushl_sat<T: Int>(eval: &mut Eval, a: T, amount: T) -> T {
    eval.poison_if(amount.ugt(a.width() - 1));
    ((a << amount) >> amount).equals(a).select(a << amount, -1)
}

/// A signed left shift, saturated.
#[op(intrinsic = "llvm.sshl.sat.{r}")]
pub fn sshl_sat<T: Int>(eval: &mut Eval, a: T, amount: T) -> T {
    eval.poison_if(amount.ugt(a.width() - 1));
    (a << amount).ashr(amount).equals(a).select(a << amount, signed_limit(a))
}
