//! The rows of arithmetic on floats and halves in SGPRs. Its results are those of the vector unit,
//! in the same mode. A half's result clears the rest of its register.

use super::conversion::half_toward_zero;
use super::float::without_denormals;
use super::vocabulary::*;

const FLOAT: Row = SOP.needs(ScalarFloat);
/// These run on the vector unit, but once for the wave and whatever `exec` is.
const TRANSCENDENTAL: Row = VOP3
    .since(Gfx12)
    .slow()
    .source(0, Class::Scalar)
    .with(Traits::TRANSCENDENTAL)
    .with(Traits::SCALAR_RESULT)
    .with(Traits::PLAIN);

instructions! { [arithmetic]
    s_add_f32(a: F32, b: F32) -> F32, FLOAT.commutes() => a.fadd(b);
    s_sub_f32(a: F32, b: F32) -> F32, FLOAT => a.fsub(b);
    s_mul_f32(a: F32, b: F32) -> F32, FLOAT.commutes() => a.fmul(b);
    s_fmac_f32(a: F32, b: F32, c: F32) -> F32, FLOAT.commutes().tied(2) => a.fma(b, c);
    s_fmaak_f32(a: F32, b: F32, k: F32) -> F32, FLOAT.source(2, Class::Immediate) => a.fma(b, k);
    s_fmamk_f32(a: F32, k: F32, c: F32) -> F32, FLOAT.source(1, Class::Immediate) => a.fma(k, c);
    s_min_f32(eval: &mut Eval, a: F32, b: F32) -> F32, FLOAT.commutes().named(Gfx12, "s_min_num_f32")
        => least(eval, a, b);
    s_max_f32(eval: &mut Eval, a: F32, b: F32) -> F32, FLOAT.commutes().named(Gfx12, "s_max_num_f32")
        => greatest(eval, a, b);
    s_minimum_f32(a: F32, b: F32) -> F32, FLOAT.commutes().since(Gfx12) => minimum_of(a, b);
    s_maximum_f32(a: F32, b: F32) -> F32, FLOAT.commutes().since(Gfx12) => maximum_of(a, b);
    s_floor_f32(a: F32) -> F32, FLOAT => a.round(Rounding::Down);
    s_ceil_f32(a: F32) -> F32, FLOAT => a.round(Rounding::Up);
    s_trunc_f32(a: F32) -> F32, FLOAT => a.round(Rounding::TowardZero);
    s_rndne_f32(a: F32) -> F32, FLOAT => a.round(Rounding::NearestEven);
    s_cmp_lt_f32(a: F32, b: F32) -> I1, FLOAT => a.flt(b);
    s_cmp_eq_f32(a: F32, b: F32) -> I1, FLOAT => a.feq(b);
    s_cmp_le_f32(a: F32, b: F32) -> I1, FLOAT => b.fge(a);
    s_cmp_gt_f32(a: F32, b: F32) -> I1, FLOAT => a.fgt(b);
    s_cmp_lg_f32(a: F32, b: F32) -> I1, FLOAT => a.flt(b) | a.fgt(b);
    s_cmp_ge_f32(a: F32, b: F32) -> I1, FLOAT => a.fge(b);
    s_cmp_o_f32(a: F32, b: F32) -> I1, FLOAT => !a.is_nan() & !b.is_nan();
    s_cmp_u_f32(a: F32, b: F32) -> I1, FLOAT => a.is_nan() | b.is_nan();
    s_cmp_nge_f32(a: F32, b: F32) -> I1, FLOAT => !a.fge(b);
    s_cmp_nlg_f32(a: F32, b: F32) -> I1, FLOAT => !(a.flt(b) | a.fgt(b));
    s_cmp_ngt_f32(a: F32, b: F32) -> I1, FLOAT => !a.fgt(b);
    s_cmp_nle_f32(a: F32, b: F32) -> I1, FLOAT => !b.fge(a);
    s_cmp_neq_f32(a: F32, b: F32) -> I1, FLOAT => !a.feq(b);
    s_cmp_nlt_f32(a: F32, b: F32) -> I1, FLOAT => !a.flt(b);

    s_add_f16(a: F16, b: F16) -> F16, FLOAT.commutes() => a.fadd(b);
    s_sub_f16(a: F16, b: F16) -> F16, FLOAT => a.fsub(b);
    s_mul_f16(a: F16, b: F16) -> F16, FLOAT.commutes() => a.fmul(b);
    s_fmac_f16(a: F16, b: F16, c: F16) -> F16, FLOAT.commutes().tied(2) => a.fma(b, c);
    s_min_f16(eval: &mut Eval, a: F16, b: F16) -> F16, FLOAT.commutes().named(Gfx12, "s_min_num_f16")
        => least(eval, a, b);
    s_max_f16(eval: &mut Eval, a: F16, b: F16) -> F16, FLOAT.commutes().named(Gfx12, "s_max_num_f16")
        => greatest(eval, a, b);
    s_minimum_f16(a: F16, b: F16) -> F16, FLOAT.commutes().since(Gfx12) => minimum_of(a, b);
    s_maximum_f16(a: F16, b: F16) -> F16, FLOAT.commutes().since(Gfx12) => maximum_of(a, b);
    s_floor_f16(a: F16) -> F16, FLOAT => a.round(Rounding::Down);
    s_ceil_f16(a: F16) -> F16, FLOAT => a.round(Rounding::Up);
    s_trunc_f16(a: F16) -> F16, FLOAT => a.round(Rounding::TowardZero);
    s_rndne_f16(a: F16) -> F16, FLOAT => a.round(Rounding::NearestEven);
    s_cmp_lt_f16(a: F16, b: F16) -> I1, FLOAT => a.flt(b);
    s_cmp_eq_f16(a: F16, b: F16) -> I1, FLOAT => a.feq(b);
    s_cmp_le_f16(a: F16, b: F16) -> I1, FLOAT => b.fge(a);
    s_cmp_gt_f16(a: F16, b: F16) -> I1, FLOAT => a.fgt(b);
    s_cmp_lg_f16(a: F16, b: F16) -> I1, FLOAT => a.flt(b) | a.fgt(b);
    s_cmp_ge_f16(a: F16, b: F16) -> I1, FLOAT => a.fge(b);
    s_cmp_o_f16(a: F16, b: F16) -> I1, FLOAT => !a.is_nan() & !b.is_nan();
    s_cmp_u_f16(a: F16, b: F16) -> I1, FLOAT => a.is_nan() | b.is_nan();
    s_cmp_nge_f16(a: F16, b: F16) -> I1, FLOAT => !a.fge(b);
    s_cmp_nlg_f16(a: F16, b: F16) -> I1, FLOAT => !(a.flt(b) | a.fgt(b));
    s_cmp_ngt_f16(a: F16, b: F16) -> I1, FLOAT => !a.fgt(b);
    s_cmp_nle_f16(a: F16, b: F16) -> I1, FLOAT => !b.fge(a);
    s_cmp_neq_f16(a: F16, b: F16) -> I1, FLOAT => !a.feq(b);
    s_cmp_nlt_f16(a: F16, b: F16) -> I1, FLOAT => !a.flt(b);

    s_cvt_f32_i32(a: I32) -> F32, FLOAT => a.signed_to_float(32);
    s_cvt_f32_u32(a: I32) -> F32, FLOAT => a.unsigned_to_float(32);
    s_cvt_i32_f32(a: F32) -> I32, FLOAT => a.float_to_signed(32);
    s_cvt_u32_f32(a: F32) -> I32, FLOAT => a.float_to_unsigned(32);
    s_cvt_f16_f32(a: F32) -> F16, FLOAT => a.convert_float(16);
    s_cvt_f32_f16(a: F16) -> F32, FLOAT => a.convert_float(32);
    s_cvt_hi_f32_f16(eval: &mut Eval, pair: I32) -> F32, FLOAT
        => eval.flush(pair.extract(16, 16)).convert_float(32);
    s_cvt_pk_rtz_f16_f32(eval: &mut Eval, low: F32, high: F32) -> I32, FLOAT
        => half_toward_zero(eval, high).concat(half_toward_zero(eval, low));

    v_s_rcp_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, reciprocal);
    v_s_rcp_f16(a: F16) -> F16, TRANSCENDENTAL => reciprocal(a);
    v_s_sqrt_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, Bits::sqrt);
    v_s_sqrt_f16(a: F16) -> F16, TRANSCENDENTAL => a.sqrt();
    v_s_rsq_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Rsqrt));
    v_s_rsq_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Rsqrt);
    v_s_exp_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Exp2));
    v_s_exp_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Exp2);
    v_s_log_f32(a: F32) -> F32, TRANSCENDENTAL => without_denormals(a, |a| a.real(RealFunction::Log2));
    v_s_log_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Log2);
}
