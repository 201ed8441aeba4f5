//! Floating-point arithmetic.

use crate::op_prelude::*;

/// The sign flipped; nothing else changes, even in a NaN.
#[op(instruction = fneg, flags = [FastMath])]
pub fn fneg<T: Float>(a: T) -> T {
    a.fneg()
}

/// The sign cleared.
#[op(intrinsic = "llvm.fabs.{r}", flags = [FastMath])]
pub fn fabs<T: Float>(a: T) -> T {
    a.fabs()
}

/// The magnitude of `a` with the sign of `b`.
#[op(intrinsic = "llvm.copysign.{r}", flags = [FastMath])]
pub fn copysign<T: Float>(a: T, b: T) -> T {
    a.copysign(b)
}

/// A float comparison.
#[op(instruction = fcmp, comparison, flags = [FastMath], arithmetic)]
pub fn fcmp<T: Float>(predicate: FloatCondition, a: T, b: T) -> I1 {
    predicate.compare_floats(a, b)
}

/// Whether `a` is in one of the classes of a ten-bit mask.
#[op(intrinsic = "llvm.is.fpclass.{0}", immediates = [classes])]
pub fn is_fpclass(a: impl Float, classes: I32) -> I1 {
    (a.float_class().zext(32) & classes).differs(0)
}

/// `a * b + c`, fused or not.
#[op(intrinsic = "llvm.fmuladd.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn fmuladd<T: Float>(eval: &mut Eval, a: T, b: T, c: T) -> T {
    let apart = eval.flush(eval.flush_result(a.fmul(b))).fadd(c);
    eval.choose(1).select(apart, a.fma(b, c))
}

/// Which of two zeros of different signs is the result is left open, as is whether a signalling
/// NaN is ignored or quieted.
fn loose_extreme(eval: &mut Eval, a: Bits, b: Bits, extreme: Bits) -> Bits {
    let other = eval.choose(1);
    let signals = a.is_signalling() | b.is_signalling();
    let nan = Bits::float(a.width(), f64::NAN);
    (other & a.feq(b)).select(a ^ b ^ extreme, (other & signals).select(nan, extreme))
}

/// The lesser operand, or the one that is not NaN.
#[op(intrinsic = "llvm.minnum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn minnum<T: Float>(eval: &mut Eval, a: T, b: T) -> T {
    loose_extreme(eval, a, b, a.fmin(b))
}

/// The greater operand, or the one that is not NaN.
#[op(intrinsic = "llvm.maxnum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn maxnum<T: Float>(eval: &mut Eval, a: T, b: T) -> T {
    loose_extreme(eval, a, b, a.fmax(b))
}

/// `a` times two to the power of `exponent`.
#[op(intrinsic = "llvm.ldexp.{r}.{1}", flags = [FastMath], arithmetic)]
pub fn ldexp<T: Float>(a: T, exponent: impl Int) -> T {
    a.ldexp(exponent)
}

/// The first result of [`frexp()`].
#[op(arithmetic)]
pub fn frexp_mantissa<T: Float>(a: T) -> T {
    a.frexp_mantissa()
}

/// The second result of [`frexp()`].
#[op(arithmetic)]
pub fn frexp_exponent<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    a.frexp_exponent().sext(eval.width())
}

/// `a` to the power of `b`.
#[op(intrinsic = "llvm.pow.{r}", flags = [FastMath], arithmetic, cost = 8)]
pub fn pow<T: Float>(a: T, b: T) -> T {
    a.pow(b)
}

/// The sum.
#[op(instruction = fadd, commutative, flags = [FastMath], arithmetic)]
pub fn fadd<T: Float>(a: T, b: T) -> T {
    a.fadd(b)
}

/// The difference.
#[op(instruction = fsub, flags = [FastMath], arithmetic)]
pub fn fsub<T: Float>(a: T, b: T) -> T {
    a.fsub(b)
}

/// The product.
#[op(instruction = fmul, commutative, flags = [FastMath], arithmetic)]
pub fn fmul<T: Float>(a: T, b: T) -> T {
    a.fmul(b)
}

/// The quotient.
#[op(instruction = fdiv, cost = 8, flags = [FastMath, FpMath1, FpMath2], arithmetic)]
pub fn fdiv<T: Float>(a: T, b: T) -> T {
    a.fdiv(b)
}

/// The remainder that has the sign of `a`.
#[op(instruction = frem, cost = 12, flags = [FastMath], arithmetic)]
pub fn frem<T: Float>(a: T, b: T) -> T {
    a.frem(b)
}

/// `a * b + c`, rounded once.
#[op(intrinsic = "llvm.fma.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn fma<T: Float>(a: T, b: T, c: T) -> T {
    a.fma(b, c)
}

/// The square root.
#[op(intrinsic = "llvm.sqrt.{r}", cost = 8, flags = [FastMath, FpMath1, FpMath2], arithmetic)]
pub fn sqrt<T: Float>(a: T) -> T {
    a.sqrt()
}

/// The same value, quieted if it is a NaN and flushed if the mode says so.
#[op(intrinsic = "llvm.canonicalize.{r}", flags = [FastMath], arithmetic)]
pub fn canonicalize<T: Float>(a: T) -> T {
    a.quieted()
}

/// The lesser operand, with -0 below +0; NaN if either is.
#[op(intrinsic = "llvm.minimum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn minimum<T: Float>(a: T, b: T) -> T {
    (a.is_nan() | b.is_nan()).select(a.fadd(b), a.fmin(b))
}

/// The greater operand, with -0 below +0; NaN if either is.
#[op(intrinsic = "llvm.maximum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn maximum<T: Float>(a: T, b: T) -> T {
    (a.is_nan() | b.is_nan()).select(a.fadd(b), a.fmax(b))
}

/// The lesser operand, with -0 below +0, or the one that is not NaN.
#[op(intrinsic = "llvm.minimumnum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn minimumnum<T: Float>(a: T, b: T) -> T {
    a.fmin(b)
}

/// The greater operand, with -0 below +0, or the one that is not NaN.
#[op(intrinsic = "llvm.maximumnum.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn maximumnum<T: Float>(a: T, b: T) -> T {
    a.fmax(b)
}

/// Rounds down.
#[op(intrinsic = "llvm.floor.{r}", flags = [FastMath], arithmetic)]
pub fn ffloor<T: Float>(a: T) -> T {
    a.round(Rounding::Down)
}

/// Rounds up.
#[op(intrinsic = "llvm.ceil.{r}", flags = [FastMath], arithmetic)]
pub fn fceil<T: Float>(a: T) -> T {
    a.round(Rounding::Up)
}

/// Rounds toward zero.
#[op(intrinsic = "llvm.trunc.{r}", flags = [FastMath], arithmetic)]
pub fn ftrunc<T: Float>(a: T) -> T {
    a.round(Rounding::TowardZero)
}

/// Rounds in the current mode, which is to nearest even.
#[op(intrinsic = "llvm.rint.{r}", flags = [FastMath], arithmetic)]
pub fn frint<T: Float>(a: T) -> T {
    a.round(Rounding::NearestEven)
}

/// Rounds as [`frint()`] does, and raises no exception.
#[op(intrinsic = "llvm.nearbyint.{r}", flags = [FastMath], arithmetic)]
pub fn fnearbyint<T: Float>(a: T) -> T {
    a.round(Rounding::NearestEven)
}

/// Rounds to nearest even.
#[op(intrinsic = "llvm.roundeven.{r}", flags = [FastMath], arithmetic)]
pub fn froundeven<T: Float>(a: T) -> T {
    a.round(Rounding::NearestEven)
}

/// Rounds to nearest, ties away from zero.
#[op(intrinsic = "llvm.round.{r}", flags = [FastMath], arithmetic)]
pub fn fround<T: Float>(a: T) -> T {
    a.round(Rounding::NearestAway)
}

/// e to the power of `a`.
#[op(intrinsic = "llvm.exp.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn exp<T: Float>(a: T) -> T {
    a.real(RealFunction::Exp)
}

/// 2 to the power of `a`.
#[op(intrinsic = "llvm.exp2.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn exp2<T: Float>(a: T) -> T {
    a.real(RealFunction::Exp2)
}

/// 10 to the power of `a`.
#[op(intrinsic = "llvm.exp10.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn exp10<T: Float>(a: T) -> T {
    a.real(RealFunction::Exp10)
}

/// The natural logarithm.
#[op(intrinsic = "llvm.log.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn log<T: Float>(a: T) -> T {
    a.real(RealFunction::Log)
}

/// The logarithm to base 2.
#[op(intrinsic = "llvm.log2.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn log2<T: Float>(a: T) -> T {
    a.real(RealFunction::Log2)
}

/// The logarithm to base 10.
#[op(intrinsic = "llvm.log10.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn log10<T: Float>(a: T) -> T {
    a.real(RealFunction::Log10)
}

/// The sine of radians.
#[op(intrinsic = "llvm.sin.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn sin<T: Float>(a: T) -> T {
    a.real(RealFunction::Sin)
}

/// The cosine of radians.
#[op(intrinsic = "llvm.cos.{r}", cost = 8, flags = [FastMath], arithmetic)]
pub fn cos<T: Float>(a: T) -> T {
    a.real(RealFunction::Cos)
}

/// The mantissa in [0.5, 1), and the exponent.
#[op(intrinsic = "llvm.frexp.{0}.{r1}", shape = Pair(frexp_mantissa::OP, frexp_exponent::OP))]
pub fn frexp<R: AnyType>(a: impl Float) -> R {}
