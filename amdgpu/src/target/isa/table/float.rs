//! The rows of vector arithmetic on floats and doubles, each with its meaning. An approximate
//! instruction, such as `v_sin_f32`, is on the transcendental unit, which flushes float denormals
//! in every mode.

use super::vocabulary::*;
use crate::target::ops::{coarse, coarse_reciprocal};

const DUAL: Row = VOP2.with(Traits::DUAL);
const MAD: Row = VOP2.needs(MadMacF32);
const FMAK: Row = DUAL.needs(FmaLiterals);
const LONG_MUL_LEGACY: Exception =
    Exception { feature: FmacF64, name: "v_mul_legacy_f32", code: Code::new(Family::Vop3, 673) };
const PAIRS: Row = Row::new(Format::Vop3p).with(Traits::PACKED_F32).needs(PackedF32).commutes();
const IEEE: Row = VOP3.commutes().since(Gfx12);
const IEEE3: Row = VOP3.commutes().needs(Minimum3);
const EXTREME3: Row = VOP3.commutes().with(Traits::MIN_MAX);
const TRANSCENDENTAL: Row = VOP1.slow().with(Traits::TRANSCENDENTAL);
const DOUBLE1: Row = VOP1.slow();
const DOUBLE: Row = VOP3.slow();

/// Zero times anything is +0.
fn legacy_product(a: Bits, b: Bits) -> Bits {
    (a.is_zero() | b.is_zero()).select(Bits::new(32, 0), a.fmul(b))
}

/// The transcendental unit knows no float denormals, whatever the mode.
pub(super) fn without_denormals(a: Bits, function: impl Fn(Bits) -> Bits) -> Bits {
    function(a.flushed()).flushed()
}

/// The face of a cube map that a direction points at.
fn cube_face(x: Bits, y: Bits, z: Bits) -> Bits {
    let face = |axis: Bits, first: f64| axis.flt(0.0).select(Bits::float(32, first + 1.0), first);
    let z_leads = z.fabs().fge(x.fabs()) & z.fabs().fge(y.fabs());
    z_leads.select(face(z, 4.0), y.fabs().fge(x.fabs()).select(face(y, 2.0), face(x, 0.0)))
}

instructions! { [arithmetic]
    v_add_f32(a: F32, b: F32) -> F32, DUAL.commutes() => a.fadd(b);
    v_sub_f32(a: F32, b: F32) -> F32, DUAL.twin(v_subrev_f32::opcode) => a.fsub(b);
    v_subrev_f32(a: F32, b: F32) -> F32, DUAL.twin(v_sub_f32::opcode) => b.fsub(a);
    v_mul_f32(a: F32, b: F32) -> F32, DUAL.commutes() => a.fmul(b);
    v_mul_legacy_f32(a: F32, b: F32) -> F32, DUAL.but(&LONG_MUL_LEGACY).commutes().named(Gfx11, "v_mul_dx9_zero_f32")
        => legacy_product(a, b);

    v_fma_f32(a: F32, b: F32, c: F32) -> F32, VOP3.commutes() => a.fma(b, c);
    v_fmac_f32(a: F32, b: F32, c: F32) -> F32, DUAL.commutes().tied(2).needs(FmacF32) => a.fma(b, c);
    v_fmaak_f32(a: F32, b: F32, k: F32) -> F32, with_literal(FMAK, 2).commutes() => a.fma(b, k);
    v_fmamk_f32(a: F32, k: F32, c: F32) -> F32, with_literal(FMAK, 1) => a.fma(k, c);
    v_mad_f32(a: F32, b: F32, c: F32) -> F32, VOP3.commutes().needs(MadMacF32) => multiply_add(a, b, c);
    v_mac_f32(a: F32, b: F32, c: F32) -> F32, MAD.commutes().tied(2) => multiply_add(a, b, c);
    v_madak_f32(a: F32, b: F32, k: F32) -> F32, with_literal(MAD, 2).commutes() => multiply_add(a, b, k);
    v_madmk_f32(a: F32, k: F32, c: F32) -> F32, with_literal(MAD, 1) => multiply_add(a, k, c);
    v_mad_legacy_f32(a: F32, b: F32, c: F32) -> F32, VOP3.commutes().needs(MadMacF32)
        => legacy_product(a.flushed(), b.flushed()).flushed().fadd(c.flushed()).flushed();
    v_mac_legacy_f32(a: F32, b: F32, c: F32) -> F32, VOP2.commutes().tied(2).before(Gfx9)
        => legacy_product(a.flushed(), b.flushed()).flushed().fadd(c.flushed()).flushed();
    v_fma_legacy_f32(a: F32, b: F32, c: F32) -> F32,
        VOP3.commutes().since(Gfx10).named(Gfx11, "v_fma_dx9_zero_f32")
        => (a.is_zero() | b.is_zero()).select(c.fadd(0.0), a.fma(b, c));

    v_min_f32(eval: &mut Eval, a: F32, b: F32) -> F32, DUAL.named(Gfx12, "v_min_num_f32").commutes().with(Traits::MIN_MAX)
        => least(eval, a, b);
    v_max_f32(eval: &mut Eval, a: F32, b: F32) -> F32, DUAL.named(Gfx12, "v_max_num_f32").commutes().with(Traits::MIN_MAX)
        => greatest(eval, a, b);
    v_min3_f32(eval: &mut Eval, a: F32, b: F32, c: F32) -> F32, EXTREME3.named(Gfx12, "v_min3_num_f32")
        => least(eval, least(eval, a, b), c);
    v_max3_f32(eval: &mut Eval, a: F32, b: F32, c: F32) -> F32, EXTREME3.named(Gfx12, "v_max3_num_f32")
        => greatest(eval, greatest(eval, a, b), c);
    v_med3_f32(eval: &mut Eval, a: F32, b: F32, c: F32) -> F32, EXTREME3.named(Gfx12, "v_med3_num_f32") => median(eval, a, b, c);
    v_minmax_f32(eval: &mut Eval, a: F32, b: F32, c: F32) -> F32, EXTREME3.named(Gfx12, "v_minmax_num_f32").since(Gfx11)
        => greatest(eval, least(eval, a, b), c);
    v_maxmin_f32(eval: &mut Eval, a: F32, b: F32, c: F32) -> F32, EXTREME3.named(Gfx12, "v_maxmin_num_f32").since(Gfx11)
        => least(eval, greatest(eval, a, b), c);

    v_minimum_f32(a: F32, b: F32) -> F32, IEEE => minimum_of(a, b);
    v_maximum_f32(a: F32, b: F32) -> F32, IEEE => maximum_of(a, b);
    v_minimum3_f32(a: F32, b: F32, c: F32) -> F32, IEEE3 => minimum_of(minimum_of(a, b), c);
    v_maximum3_f32(a: F32, b: F32, c: F32) -> F32, IEEE3 => maximum_of(maximum_of(a, b), c);
    v_minimummaximum_f32(a: F32, b: F32, c: F32) -> F32, IEEE => maximum_of(minimum_of(a, b), c);
    v_maximumminimum_f32(a: F32, b: F32, c: F32) -> F32, IEEE => minimum_of(maximum_of(a, b), c);

    // The op of each of these gives the meaning of one of its two floats.
    v_pk_add_f32(a: F32, b: F32) -> F32, PAIRS => a.fadd(b);
    v_pk_mul_f32(a: F32, b: F32) -> F32, PAIRS => a.fmul(b);
    v_pk_fma_f32(a: F32, b: F32, c: F32) -> F32, PAIRS => a.fma(b, c);

    v_floor_f32(a: F32) -> F32, VOP1 => a.round(Rounding::Down);
    v_ceil_f32(a: F32) -> F32, VOP1 => a.round(Rounding::Up);
    v_trunc_f32(a: F32) -> F32, VOP1 => a.round(Rounding::TowardZero);
    v_rndne_f32(a: F32) -> F32, VOP1 => a.round(Rounding::NearestEven);
    v_fract_f32(a: F32) -> F32, VOP1 => fraction(a);
    v_ldexp_f32(a: F32, exponent: I32) -> F32, VOP3.short_before(Gfx9) => a.ldexp(exponent);
    v_frexp_mant_f32(a: F32) -> F32, VOP1 => a.frexp_mantissa();
    v_frexp_exp_i32_f32(a: F32) -> I32, VOP1 => a.frexp_exponent();
    v_cubeid_f32(x: F32, y: F32, z: F32) -> F32, VOP3 => cube_face(x, y, z);

    v_rcp_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, reciprocal);
    v_rcp_iflag_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, reciprocal);
    v_rcp_legacy_f32(a: F32) -> F32, TRANSCENDENTAL.before(Gfx9)
        => a.flushed().is_zero().select(a.flushed(), without_denormals(a, reciprocal));
    v_sqrt_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, Bits::sqrt);
    v_rsq_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Rsqrt));
    /// Two to the power of `a`.
    v_exp_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Exp2));
    /// The logarithm to base 2.
    v_log_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Log2));
    /// The sine of whole turns.
    v_sin_f32(a: F32) -> F32, TRANSCENDENTAL => a.real(RealFunction::SinTurns);
    /// The cosine of whole turns.
    v_cos_f32(a: F32) -> F32, TRANSCENDENTAL => a.real(RealFunction::CosTurns);

    v_add_f64(a: F64, b: F64) -> F64, DOUBLE.short_since(Gfx12).commutes() => a.fadd(b);
    v_mul_f64(a: F64, b: F64) -> F64, DOUBLE.short_since(Gfx12).commutes() => a.fmul(b);
    v_fma_f64(a: F64, b: F64, c: F64) -> F64, DOUBLE.commutes() => a.fma(b, c);
    v_min_f64(eval: &mut Eval, a: F64, b: F64) -> F64, DOUBLE.short_since(Gfx12).named(Gfx12, "v_min_num_f64").commutes().with(Traits::MIN_MAX)
        => least(eval, a, b);
    v_max_f64(eval: &mut Eval, a: F64, b: F64) -> F64, DOUBLE.short_since(Gfx12).named(Gfx12, "v_max_num_f64").commutes().with(Traits::MIN_MAX)
        => greatest(eval, a, b);
    v_fmac_f64(a: F64, b: F64, c: F64) -> F64, VOP2.slow().commutes().tied(2).needs(FmacF64)
        => a.fma(b, c);
    v_minimum_f64(a: F64, b: F64) -> F64, IEEE.slow() => minimum_of(a, b);
    v_maximum_f64(a: F64, b: F64) -> F64, IEEE.slow() => maximum_of(a, b);
    v_floor_f64(a: F64) -> F64, DOUBLE1 => a.round(Rounding::Down);
    v_ceil_f64(a: F64) -> F64, DOUBLE1 => a.round(Rounding::Up);
    v_trunc_f64(a: F64) -> F64, DOUBLE1 => a.round(Rounding::TowardZero);
    v_rndne_f64(a: F64) -> F64, DOUBLE1 => a.round(Rounding::NearestEven);
    v_fract_f64(a: F64) -> F64, DOUBLE1 => fraction(a);
    v_ldexp_f64(a: F64, exponent: I32) -> F64, DOUBLE => a.ldexp(exponent);
    v_frexp_mant_f64(a: F64) -> F64, DOUBLE1 => a.frexp_mantissa();
    v_frexp_exp_i32_f64(a: F64) -> I32, DOUBLE1 => a.frexp_exponent();
    v_rcp_f64(a: F64) -> F64, TRANSCENDENTAL => coarse_reciprocal(a);
    v_sqrt_f64(a: F64) -> F64, TRANSCENDENTAL => coarse(a.sqrt());
    v_rsq_f64(a: F64) -> F64, TRANSCENDENTAL => coarse(a.real(RealFunction::Rsqrt));
}

// These return one operand's very bits: the second if the comparison fails, as it does for a NaN.
instructions! { []
    v_min_legacy_f32(eval: &mut Eval, a: F32, b: F32) -> F32, VOP2.needs(FminFmaxLegacy)
        => eval.flush(a).flt(eval.flush(b)).select(a, b);
    v_max_legacy_f32(eval: &mut Eval, a: F32, b: F32) -> F32, VOP2.needs(FminFmaxLegacy)
        => eval.flush(a).fgt(eval.flush(b)).select(a, b);
}
