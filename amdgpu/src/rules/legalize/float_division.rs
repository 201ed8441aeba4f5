//! Legalizes floating-point division, as a reciprocal and steps that refine it. The result is
//! correctly rounded, unless a fast-math flag or `!fpmath` allows a shorter sequence.

use eggfold_engine::op::Flags;

use super::DENORMAL;
use crate::rules::prelude::*;

/// The reciprocal of a constant, if both are normal.
fn reciprocal(divisor: Bits) -> Option<Bits> {
    let inverse = Bits::float(divisor.width(), 1.0).fdiv(divisor);
    let is_normal = |x: Bits| (x.is_finite() & !x.is_zero() & !x.is_denormal()).is_true();
    (is_normal(divisor) && is_normal(inverse)).then_some(inverse)
}

/// Whether a normal float is a power of two or its negation.
fn is_power_of_two(x: Bits) -> Bits {
    x.frexp_mantissa().fabs().feq(0.5)
}

/// The reciprocal of a power of two is exact.
#[legalize]
fn divide_by_power_of_two<T: Float>(root: V<T>) -> V<T> {
    match root {
        fdiv(x, c @ Const)
            if is_power_of_two(c)
                && let Some(inverse) = reciprocal(c) =>
        {
            fmul(x, const { inverse })
        }
    }
}

/// Two roundings stay within 1.5 ulps.
#[legalize(ulps = 1.5)]
fn divide_by_constant<T: Float>(root: V<T>) -> V<T> {
    match root {
        fdiv(x, c @ Const, [FpMath2]) | fdiv(x, c @ Const, [Arcp]) | fdiv(x, c @ Const, [Afn])
            if let Some(inverse) = reciprocal(c) =>
        {
            fmul(x, const { inverse })
        }
    }
}

/// `afn` settles for the hardware's reciprocal, which a double must refine. `arcp` lets quotients
/// share one.
#[legalize(approximate, first)]
fn divide_approximately<T: Float>(root: V<T>) -> V<T> {
    match root {
        fdiv(1.0, sqrt(y, [Afn]), [Afn]) if root.width() < 64 => rsq(y),
        fdiv(x, sqrt(y, [Afn]), [Afn]) if root.width() < 64 => fmul(x, rsq(y)),
        fdiv(1.0, y, [Afn]) if root.width() < 64 => rcp(y),
        fdiv(-1.0, y, [Afn]) if root.width() < 64 => rcp(fneg(y)),
        fdiv(x, y, [Afn]) if root.width() < 64 => fmul(x, rcp(y)),
        fdiv(x, y, [Afn, Ninf]) => refined_quotient(x, y),
        fdiv(x, y, [Arcp]) if root.width() == 16 => fmul(x, rcp(y)),
        fdiv(x, y, [Arcp, FpMath1]) if root.width() == 32 => fmul(x, fdiv(1.0, y, [FpMath1])),
    }
}

/// Refining makes a NaN of an infinite reciprocal or quotient.
#[legalize(approximate, first)]
fn divide_doubles_approximately(root: F64) -> F64 {
    match root {
        fdiv(1.0, y, [Afn]) => v_div_fixup_f64(refined(refined(rcp(y), y), y), y, 1.0),
        fdiv(x, y, [Afn]) => v_div_fixup_f64(refined_quotient(x, y), y, x),
    }
}

#[fragment]
fn refined_quotient<T: Float>(x: T, y: T) -> T {
    let inverse = refined(refined(rcp(y), y), y);
    corrected(fmul(x, inverse), x, y, inverse)
}

/// One of Newton's steps toward `1 / y`.
#[fragment]
fn refined<T: Float>(inverse: T, y: T) -> T {
    fma(fma(fneg(y), inverse, 1.0), inverse, inverse)
}

/// What `quotient` leaves of `x`, exactly.
#[fragment]
fn residual<T: Float>(quotient: T, x: T, y: T) -> T {
    fma(fneg(y), quotient, x)
}

#[fragment]
fn corrected<T: Float>(quotient: T, x: T, y: T, inverse: T) -> T {
    fma(residual(quotient, x, y), inverse, quotient)
}

/// The reciprocal instruction is good to an ulp but knows no denormals, so it gets the mantissa.
/// Scaling the dividend first overflows only if the quotient does.
#[legalize(ulps = 2.5, first)]
fn divide_floats_to_a_bound(root: F32) -> F32 {
    match root {
        fdiv(1.0, y, [FpMath1]) if root.mode().flushes_both_ways(32) => rcp(y),
        fdiv(-1.0, y, [FpMath1]) if root.mode().flushes_both_ways(32) => rcp(fneg(y)),
        fdiv(1.0, y, [FpMath1]) => ldexp(rcp(frexp_mant(y)), sub(0, exponent(y))),
        fdiv(-1.0, y, [FpMath1]) => ldexp(fneg(rcp(frexp_mant(y))), sub(0, exponent(y))),
        fdiv(x, y, [FpMath2]) if root.mode().flush_f32 => {
            ldexp(fmul(frexp_mant(x), rcp(frexp_mant(y))), sub(exponent(x), exponent(y)))
        }
        fdiv(x, y, [FpMath2]) if !root.mode().flush_f32 => {
            fmul(ldexp(x, sub(0, exponent(y))), rcp(frexp_mant(y)))
        }
    }
}

#[fragment]
pub(super) fn exponent<T: Float>(x: T) -> I32 {
    frexp_exp(x)
}

/// Whether a cheaper rule takes a float division with these flags.
fn allows_error(flags: Flags) -> bool {
    flags.intersects(Afn | FpMath2)
}

/// `v_div_scale_f32` keeps the refinement in range, with the help of denormals. Where those may
/// be flushed, the mantissas are divided instead.
#[legalize(first, when = !allows_error(flags))]
fn divide_floats(root: F32) -> F32 {
    match root {
        fdiv(x, y, [flags @ ..]) if root.mode().flushes_outputs(32) => {
            let quotient = float_mantissa_quotient(frexp_mant(x), frexp_mant(y));
            v_div_fixup_f32(ldexp(quotient, sub(exponent(x), exponent(y))), y, x)
        }
        fdiv(x, y, [flags @ ..]) if root.mode().flush_f32 => {
            let (a, b, n) = (frexp_mant(x), frexp_mant(y), sub(exponent(x), exponent(y)));
            let scaled = scaled_quotient(float_mantissa_quotient(a, b), a, b, n, 149);
            unless_denormal(scaled, v_div_fixup_f32(scaled, y, x))
        }
        fdiv(x, y, [flags @ ..]) if !root.mode().flush_f32 => {
            let (a, b) = (v_div_scale_f32(x, y, x), v_div_scale_f32(y, y, x));
            let inverse = refined(rcp(b), b);
            let quotient = corrected(fmul(a, inverse), a, b, inverse);
            let last = v_div_fmas_f32(
                residual(quotient, a, b),
                inverse,
                quotient,
                v_div_scale_f32_vcc(x, y, x),
            );
            v_div_fixup_f32(last, y, x)
        }
    }
}

#[fragment]
fn float_mantissa_quotient(a: F32, b: F32) -> F32 {
    let inverse = refined(rcp(b), b);
    corrected(corrected(fmul(a, inverse), a, b, inverse), a, b, inverse)
}

#[fragment]
fn double_mantissa_quotient(a: F64, b: F64) -> F64 {
    let inverse = nearest_reciprocal(b);
    corrected(fmul(a, inverse), a, b, inverse)
}

/// `a / b * 2^n` from the rounded `quotient` of `a / b`, where the least denormal is `2^-depth`.
///
/// Scaling down to a denormal rounds a second time. That goes wrong only if the quotient has been
/// rounded onto a tie between two denormals, and then its residual says which of them is nearer.
/// No operand here is denormal, so this also works where only operands are flushed.
#[fragment]
fn scaled_quotient<T: Float>(quotient: T, a: T, b: T, n: I32, depth: I32) -> T {
    let (steps, excess) = (ldexp(quotient, add(n, depth)), fmul(residual(quotient, a, b), b));
    let is_false_tie = and(fcmp(Oeq, fract(fabs(steps)), 0.5), fcmp(One, excess, 0.0));
    let nearer = copysign(fadd(steps, copysign(0.5, excess)), quotient);
    select(is_false_tie, ldexp(nearer, sub(0, depth)), ldexp(quotient, n))
}

/// `v_div_fixup` would flush a denormal quotient, which never needs fixing.
#[fragment]
fn unless_denormal<T: Float>(quotient: T, fixed: T) -> T {
    select(is_fpclass(quotient, literal(u32::from(DENORMAL))), quotient, fixed)
}

/// Doubles go the same ways as floats, from a rougher reciprocal.
#[legalize(first)]
fn divide_doubles(root: F64) -> F64 {
    match root {
        fdiv(x, y) if root.mode().flushes_outputs(64) => {
            let quotient = double_mantissa_quotient(frexp_mant(x), frexp_mant(y));
            v_div_fixup_f64(ldexp(quotient, sub(exponent(x), exponent(y))), y, x)
        }
        fdiv(x, y) if root.mode().flush_f16_f64 => {
            let (a, b, n) = (frexp_mant(x), frexp_mant(y), sub(exponent(x), exponent(y)));
            let scaled = scaled_quotient(double_mantissa_quotient(a, b), a, b, n, 1074);
            unless_denormal(scaled, v_div_fixup_f64(scaled, y, x))
        }
        fdiv(x, y) if !root.mode().flush_f16_f64 => {
            let (a, b) = (v_div_scale_f64(x, y, x), v_div_scale_f64(y, y, x));
            let inverse = nearest_reciprocal(b);
            let quotient = fmul(a, inverse);
            let last = v_div_fmas_f64(
                residual(quotient, a, b),
                inverse,
                quotient,
                v_div_scale_f64_vcc(x, y, x),
            );
            v_div_fixup_f64(last, y, x)
        }
    }
}

/// The last correction rounds correctly if the reciprocal is the nearest one. Newton's steps find
/// that for every mantissa but all ones, where they may stop at the power of two just below it.
#[fragment]
fn nearest_reciprocal(y: F64) -> F64 {
    let (bits, inverse) = (bitcast(y), bitcast(refined(refined(rcp(y), y), y)));
    let is_all_ones = icmp(Eq, and(or(high(bits), 0xfff0_0000), low(bits)), -1);
    bitcast(join(or(low(inverse), zext(is_all_ones)), high(inverse)))
}

/// A quotient of halves is on a rounding boundary, or further from one than a float's error.
#[legalize]
fn divide_halves(root: F16) -> F16 {
    match root {
        fdiv(x, y) => {
            let (x, y): (F32, F32) = (fpext(x), fpext(y));
            let inverse = rcp(y);
            fptrunc(v_div_fixup_f32(corrected(fmul(x, inverse), x, y, inverse), y, x))
        }
    }
}

/// An exact remainder takes a loop, which is built before the e-graph. An infinite divisor leaves
/// the dividend.
#[legalize(approximate, first)]
fn approximate_remainder<T: Float>(root: V<T>) -> V<T> {
    match root {
        frem(x, y, [Afn, Ninf]) => fma(fneg(ftrunc(fdiv(x, y, [Afn]))), y, x),
        frem(x, y, [Afn]) => {
            select(fcmp(Olt, fabs(x), fabs(y)), x, fma(fneg(ftrunc(fdiv(x, y, [Afn]))), y, x))
        }
    }
}
