//! The rows of `v_div_scale`, `v_div_fmas` and `v_div_fixup`, with their meanings. In a correctly
//! rounded division, the first scales the operands, the second undoes that after the quotient is
//! refined, and the third handles the special cases.

use super::vocabulary::*;

const FMAS: Row = VOP3.commutes().source(3, Class::Vcc);

/// The thresholds of division at one width.
struct Limits {
    /// The exponent by which operands are scaled.
    scale: i32,
    /// A difference of exponents at which the quotient is near overflow.
    near_overflow: i32,
    /// A difference of exponents below which the quotient is zero.
    underflow: i32,
    /// The numerator's greatest exponent field at which the residual would lose bits.
    tiny: i32,
}

fn limits(width: u32) -> Limits {
    match width {
        32 => Limits { scale: 64, near_overflow: 96, underflow: -150, tiny: 23 },
        _ => Limits { scale: 128, near_overflow: 768, underflow: -1075, tiny: 53 },
    }
}

fn exponent(a: Bits) -> Bits {
    a.biased_exponent().zext(32)
}

fn times_two_to(a: Bits, power: i32) -> Bits {
    a.ldexp(power.into_bits(32))
}

/// `a`, which is one of the other two, scaled to keep the refinement clear of denormals; and
/// whether the quotient is thereby scaled.
fn scale(a: Bits, denominator: Bits, numerator: Bits) -> (Bits, Bits) {
    let limits = limits(a.width());
    let (up, down) = (times_two_to(a, limits.scale), times_two_to(a, -limits.scale));
    let is_small = |value: Bits| exponent(value).equals(0);
    let small_reciprocal = is_small(reciprocal(denominator));
    let small_quotient = is_small(numerator.fdiv(denominator));
    let large_quotient = (exponent(numerator) - exponent(denominator)).sge(limits.near_overflow);
    let only = |which: Bits, scaled: Bits| a.feq(which).select(scaled, a);
    let cases = [
        (numerator.is_zero() | denominator.is_zero(), Bits::float(a.width(), f64::NAN), false),
        (large_quotient, only(denominator, up), true),
        (denominator.is_denormal(), up, false),
        (small_reciprocal & small_quotient, only(denominator, down), true),
        (small_reciprocal, down, false),
        (small_quotient, only(numerator, up), true),
        (exponent(numerator).sle(limits.tiny), up, false),
    ];
    cases.into_iter().rfold((a, Bits::FALSE), |(value, scaled), (applies, then, scales)| {
        (applies.select(then, value), applies.select(scales.into(), scaled))
    })
}

/// A fused multiply-add that undoes the quotient's scaling before it rounds.
fn scaled_fma(a: Bits, b: Bits, c: Bits, is_scaled: Bits) -> Bits {
    let power = limits(a.width()).scale;
    let sum = a.fma(b, c);
    // Scaling down rounds a second time, which matters only if `sum` is a tie between denormals.
    // Moving it one ulp toward the exact sum then breaks the tie the right way.
    let rounded = times_two_to(times_two_to(sum, -power), power);
    let half_step = times_two_to(Bits::new(a.width(), 1), power - 1);
    let residual = a.fma(b, c.fsub(sum));
    let misleads = sum.fsub(rounded).fabs().feq(half_step) & !residual.is_zero();
    let nudged = residual.sign().equals(sum.sign()).select(sum + 1, sum - 1);
    let down = times_two_to(misleads.select(nudged, sum), -power);
    is_scaled.select(c.fabs().flt(2.0).select(down, times_two_to(sum, power)), sum)
}

/// Gives the quotient its sign, and replaces it in the cases that the refinement cannot compute.
fn fix_up(quotient: Bits, denominator: Bits, numerator: Bits) -> Bits {
    let width = quotient.width();
    let zero = (denominator ^ numerator) & Bits::sign_mask(width);
    let infinity = zero | Bits::float(width, f64::INFINITY);
    let both = |test: fn(Bits) -> Bits| test(denominator) & test(numerator);
    let cases = [
        (numerator.is_nan(), numerator.quieted()),
        (denominator.is_nan(), denominator.quieted()),
        (both(Bits::is_zero) | both(Bits::is_infinite), Bits::float(width, f64::NAN).fneg()),
        (denominator.is_zero() | numerator.is_infinite(), infinity),
        (denominator.is_infinite() | numerator.is_zero(), zero),
        ((exponent(numerator) - exponent(denominator)).slt(limits(width).underflow), zero),
        (!quotient.is_finite(), infinity),
    ];
    cases
        .into_iter()
        .rfold(zero | quotient.fabs(), |value, (applies, then)| applies.select(then, value))
}

instructions! { [arithmetic]
    v_div_scale_f32(a: F32, denominator: F32, numerator: F32) -> F32, VOP3
        => scale(a, denominator, numerator).0,
        Second v_div_scale_f32_vcc => scale(a, denominator, numerator).1;
    v_div_scale_f64(a: F64, denominator: F64, numerator: F64) -> F64, VOP3.slow()
        => scale(a, denominator, numerator).0,
        Second v_div_scale_f64_vcc => scale(a, denominator, numerator).1;
    v_div_fixup_f16(quotient: F16, denominator: F16, numerator: F16) -> F16,
        VOP3.needs(Alu16).with(Traits::OP_SEL) => fix_up(quotient, denominator, numerator);
    v_div_fixup_f32(quotient: F32, denominator: F32, numerator: F32) -> F32, VOP3
        => fix_up(quotient, denominator, numerator);
    v_div_fixup_f64(quotient: F64, denominator: F64, numerator: F64) -> F64, VOP3.slow()
        => fix_up(quotient, denominator, numerator);
}

// These read denormals whatever the mode.
instructions! { []
    v_div_fmas_f32(eval: &mut Eval, a: F32, b: F32, c: F32, vcc: I1) -> F32, FMAS
        => eval.flush_result(scaled_fma(a, b, c, vcc));
    v_div_fmas_f64(eval: &mut Eval, a: F64, b: F64, c: F64, vcc: I1) -> F64, FMAS.slow()
        => eval.flush_result(scaled_fma(a, b, c, vcc));
}

instructions! { []
    v_trig_preop_f64(a: F64, segment: I32) -> F64, VOP3.slow()
        => crate::target::ops::trigonometry::digits_of_two_over_pi(a, segment);
}
