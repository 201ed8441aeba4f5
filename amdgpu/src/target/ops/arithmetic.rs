//! Arithmetic that the hardware has and IR lacks. Combines and legalization make these ops.

use eggfold_engine::op_prelude::*;

/// `a` if it is less than `b`, or else `b`: so `b` for a NaN or a tie.
#[op]
pub fn fmin_legacy(eval: &mut Eval, a: F32, b: F32) -> F32 {
    eval.flush(a).flt(eval.flush(b)).select(a, b)
}

/// `a` if it is greater than `b`, or else `b`.
#[op]
pub fn fmax_legacy(eval: &mut Eval, a: F32, b: F32) -> F32 {
    eval.flush(a).fgt(eval.flush(b)).select(a, b)
}

/// The sum with a carry in.
#[op(commutative)]
pub fn add_with_carry(a: I32, b: I32, carry: I1) -> I32 {
    a + b + carry.zext(32)
}

/// The carry out of [`add_with_carry()`].
#[op(commutative)]
pub fn carry_out(a: I32, b: I32, carry: I1) -> I1 {
    (a.zext(33) + b.zext(33) + carry.zext(33)).sign()
}

/// The difference with a borrow in.
#[op]
pub fn sub_with_borrow(a: I32, b: I32, borrow: I1) -> I32 {
    a - b - borrow.zext(32)
}

/// The borrow out of [`sub_with_borrow()`].
#[op]
pub fn borrow_out(a: I32, b: I32, borrow: I1) -> I1 {
    (a.zext(33) - b.zext(33) - borrow.zext(33)).sign()
}
