//! Integer arithmetic.

use crate::op_prelude::*;

/// The sum.
#[op(instruction = add, commutative, flags = [Nuw, Nsw])]
pub fn add<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    eval.promise(Nuw, || a.uadd_overflows(b));
    eval.promise(Nsw, || a.sadd_overflows(b));
    a + b
}

/// The difference.
#[op(instruction = sub, flags = [Nuw, Nsw])]
pub fn sub<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    eval.promise(Nuw, || a.ult(b));
    eval.promise(Nsw, || a.ssub_overflows(b));
    a - b
}

/// The product.
#[op(instruction = mul, commutative, flags = [Nuw, Nsw], cost = 2)]
pub fn mul<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    eval.promise(Nuw, || a.umul_overflows(b));
    eval.promise(Nsw, || a.smul_overflows(b));
    a * b
}

/// The high half of the unsigned product.
#[op(commutative, cost = 2)]
pub fn umul_high<T: Int>(a: T, b: T) -> T {
    a.umul_high(b)
}

/// The high half of the signed product.
#[op(commutative, cost = 2)]
pub fn smul_high<T: Int>(a: T, b: T) -> T {
    a.smul_high(b)
}

fn check_divisor(eval: &mut Eval, divisor: Bits) {
    eval.undefined_if(eval.is_poison(1) | divisor.equals(0));
}

/// A poison dividend might be the least value.
fn check_signed_division(eval: &mut Eval, a: Bits, b: Bits) {
    check_divisor(eval, b);
    eval.undefined_if(b.equals(-1) & (eval.is_poison(0) | a.equals(Bits::sign_mask(a.width()))));
}

/// The unsigned quotient.
#[op(instruction = udiv, flags = [Exact], effect = Traps, cost = 8)]
pub fn udiv<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    check_divisor(eval, b);
    eval.promise(Exact, || a.urem(b).differs(0));
    a.udiv(b)
}

/// The signed quotient.
#[op(instruction = sdiv, flags = [Exact], effect = Traps, cost = 9)]
pub fn sdiv<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    check_signed_division(eval, a, b);
    eval.promise(Exact, || a.srem(b).differs(0));
    a.sdiv(b)
}

/// The unsigned remainder.
#[op(instruction = urem, effect = Traps, cost = 8)]
pub fn urem<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    check_divisor(eval, b);
    a.urem(b)
}

/// The signed remainder.
#[op(instruction = srem, effect = Traps, cost = 9)]
pub fn srem<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    check_signed_division(eval, a, b);
    a.srem(b)
}

/// An integer or pointer comparison.
#[op(instruction = icmp, comparison, flags = [Samesign])]
pub fn icmp<T: AnyType>(eval: &mut Eval, predicate: IntCondition, a: T, b: T) -> I1 {
    eval.promise(Samesign, || (a ^ b).sign());
    predicate.compare(a, b)
}

/// The absolute value. That of the least value is itself, or poison if asked.
#[op(intrinsic = "llvm.abs.{r}", immediates = [least_is_poison])]
pub fn abs<T: Int>(eval: &mut Eval, a: T, least_is_poison: I1) -> T {
    eval.poison_if(least_is_poison & a.equals(Bits::sign_mask(a.width())));
    a.abs()
}

/// The unsigned minimum.
#[op(intrinsic = "llvm.umin.{r}", commutative)]
pub fn umin<T: Int>(a: T, b: T) -> T {
    a.umin(b)
}

/// The unsigned maximum.
#[op(intrinsic = "llvm.umax.{r}", commutative)]
pub fn umax<T: Int>(a: T, b: T) -> T {
    a.umax(b)
}

/// The signed minimum.
#[op(intrinsic = "llvm.smin.{r}", commutative)]
pub fn smin<T: Int>(a: T, b: T) -> T {
    a.smin(b)
}

/// The signed maximum.
#[op(intrinsic = "llvm.smax.{r}", commutative)]
pub fn smax<T: Int>(a: T, b: T) -> T {
    a.smax(b)
}

/// -1, 0 or 1 as `a` is below, at or above `b`, unsigned.
#[op(intrinsic = "llvm.ucmp.{r}.{0}")]
pub fn ucmp<R: Int, T: Int>(eval: &mut Eval, a: T, b: T) -> R {
    a.ugt(b).zext(eval.width()) - a.ult(b).zext(eval.width())
}

/// -1, 0 or 1 as `a` is below, at or above `b`, signed.
#[op(intrinsic = "llvm.scmp.{r}.{0}")]
pub fn scmp<R: Int, T: Int>(eval: &mut Eval, a: T, b: T) -> R {
    a.sgt(b).zext(eval.width()) - a.slt(b).zext(eval.width())
}
