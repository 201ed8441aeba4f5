//! Legalizes exponentials, logarithms, powers, trigonometry and `round`. The hardware has only base
//! 2 and angles in whole turns, so the rules scale operands and results around those instructions.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use crate::rules::prelude::*;

/// The leading bits of a positive constant that a float holds.
fn head(constant: f64) -> f64 {
    f64::from_bits(constant.to_bits() & !((1 << 29) - 1))
}

/// The rest. It is positive too, so that an infinite factor gives no NaN.
fn tail(constant: f64) -> f64 {
    constant - head(constant)
}

/// The instructions know no denormals, so a small result or operand is scaled by `2^32`.
#[legalize(ulps = 1, first)]
fn binary_exponential_and_logarithm(root: F32) -> F32 {
    match root {
        exp2(x) if root.mode().flushes_outputs(32) => amdgcn_exp2(x),
        log2(x) if root.mode().flushes_inputs(32) => amdgcn_log(x),
        exp2(x) => {
            let is_small = fcmp(Olt, x, -126.0);
            let power = amdgcn_exp2(select(is_small, fadd(x, 32.0), x));
            select(is_small, fmul(power, literal(0.5f64.powi(32))), power)
        }
        log2(x) => {
            let is_small = fcmp(Olt, x, literal(0.5f64.powi(126)));
            let logarithm = amdgcn_log(select(is_small, fmul(x, 4_294_967_296.0), x));
            select(is_small, fadd(logarithm, -32.0), logarithm)
        }
    }
}

/// `afn` lets one rounded constant change the base.
#[legalize(approximate, each(
    exponential = [exp, exp10], logarithm = [log, log10], to_binary = [LOG2_E, LOG2_10], from_binary = [LN_2, LOG10_2],
))]
fn other_bases_approximately(root: F32) -> F32 {
    match root {
        exponential(x, [Afn]) => exp2(fmul(x, to_binary)),
        logarithm(x, [Afn]) => fmul(log2(x), from_binary),
    }
}

/// The constant is applied in two parts. The instruction sees only the fraction of the exponent,
/// unless that is so large that the result is zero or infinite anyway.
#[legalize(ulps = 3, when = !flags.contains(Afn), each(
    exponential = [exp, exp10], logarithm = [log, log10], to_binary = [LOG2_E, LOG2_10], from_binary = [LN_2, LOG10_2],
))]
fn other_bases(root: F32) -> F32 {
    match root {
        exponential(x, [flags @ ..]) => {
            let (leading, rest) = (literal(head(to_binary)), literal(tail(to_binary)));
            let whole = frint(fmed3(fmul(x, leading), -256.0, 256.0));
            ldexp(amdgcn_exp2(fma(x, rest, fma(x, leading, fneg(whole)))), fptosi_sat::<I32>(whole))
        }
        logarithm(x, [flags @ ..]) => {
            let binary = log2(x);
            fma(binary, literal(head(from_binary)), fmul(binary, literal(tail(from_binary))))
        }
    }
}

/// The legacy product makes `x^0` and `1^y` one. A negative base needs a whole exponent, and an odd
/// one keeps its sign. The logarithm's error grows with the result's exponent.
#[legalize(ulps = 256)]
fn power(root: F32) -> F32 {
    match root {
        pow(x, y) => {
            let (magnitude, half) = (exp2(fmul_legacy(y, log2(fabs(x)))), fmul(y, 0.5));
            // The fraction of a negative number is rounded, and might come to a half that way.
            let is_odd = fcmp(Oeq, fract(fabs(half)), 0.5);
            let is_complex = and(is_fpclass(x, 0x18), fcmp(Une, ftrunc(y), y));
            select(is_complex, literal(f64::NAN), select(is_odd, copysign(magnitude, x), magnitude))
        }
    }
}

/// The instructions take whole turns. The error is absolute, and grows with the angle.
#[legalize(approximate, predicates = [not(HasTrigReducedRange)], each(function = [sin, cos], of_turns = [amdgcn_sin, amdgcn_cos]))]
fn trigonometry<T: Float>(root: V<T>) -> V<T> {
    match root {
        function(x) if root.width() < 64 => of_turns(fmul(x, literal(1.0 / TAU))),
    }
}

/// On older chips they take only a few turns.
#[legalize(approximate, predicates = [HasTrigReducedRange], each(function = [sin, cos], of_turns = [amdgcn_sin, amdgcn_cos]))]
fn trigonometry_within_a_turn(root: F32) -> F32 {
    match root {
        function(x) => of_turns(fract(fmul(x, literal(1.0 / TAU)))),
    }
}

/// Adding the float just below one half carries exactly when the fraction is a half or more.
#[legalize]
fn round_half_away<T: Float>(root: V<T>) -> V<T> {
    match root {
        fround(x) => ftrunc(fadd(x, copysign(const { Bits::float(x.width(), 0.5) - 1 }, x))),
    }
}
