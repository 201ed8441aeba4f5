//! The rows of 16-bit, packed and mixed-precision arithmetic. The op of a packed instruction gives
//! the meaning of one of its two halves.

use super::vocabulary::*;

const HALF1: Row = VOP1.needs(Alu16);
const HALF2: Row = VOP2.needs(Alu16);
const HALF3: Row = VOP3.needs(Alu16).with(Traits::OP_SEL);
const SHORT: Row = HALF2.short_before(Gfx10);
const GFX9_ONLY: Row = HALF2.before(Gfx10);
const SINCE_GFX10: Row = HALF2.since(Gfx10);
const BITWISE: Row = VOP3.since(Gfx11).commutes();
const TRANSCENDENTAL: Row = HALF1.slow().with(Traits::TRANSCENDENTAL);
const PACKED: Row = Row::new(Format::Vop3p).needs(PackedMath);
const MIX: Row = PACKED.with(Traits::MIX).commutes();

instructions! { []
    v_add_u16(a: I16, b: I16) -> I16, SHORT.commutes().named(Gfx10, "v_add_nc_u16") => a + b,
        Clamped v_add_u16_clamp => unsigned_sum(a, b);
    v_sub_u16(a: I16, b: I16) -> I16,
        SHORT.twin(v_subrev_u16::opcode).named(Gfx10, "v_sub_nc_u16") => a - b,
        Clamped v_sub_u16_clamp => unsigned_difference(a, b);
    v_subrev_u16(a: I16, b: I16) -> I16, GFX9_ONLY.twin(v_sub_u16::opcode) => b - a,
        Clamped v_subrev_u16_clamp => unsigned_difference(b, a);
    v_add_i16(a: I16, b: I16) -> I16, HALF3.commutes().named(Gfx10, "v_add_nc_i16") => a + b,
        Clamped v_add_i16_clamp => signed_sum(a, b);
    v_sub_i16(a: I16, b: I16) -> I16, HALF3.named(Gfx10, "v_sub_nc_i16") => a - b,
        Clamped v_sub_i16_clamp => signed_difference(a, b);
    v_mul_lo_u16(a: I16, b: I16) -> I16, SHORT.commutes() => a * b;
    v_mad_u16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a * b + c;
    v_mad_i16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a * b + c;
    v_mad_legacy_u16(a: I16, b: I16, c: I16) -> I16, VOP3.needs(Alu16).before(Gfx10).commutes()
        => a * b + c;
    v_mad_u32_u16(a: I16, b: I16, c: I32) -> I32, HALF3.commutes() => a.zext(32) * b.zext(32) + c;
    v_mad_i32_i16(a: I16, b: I16, c: I32) -> I32, HALF3.commutes() => a.sext(32) * b.sext(32) + c;
    v_lshlrev_b16(count: I16, a: I16) -> I16, SHORT => a << amount(count, a);
    v_lshrrev_b16(count: I16, a: I16) -> I16, SHORT => a >> amount(count, a);
    v_ashrrev_i16(count: I16, a: I16) -> I16, SHORT => a.ashr(amount(count, a));
    v_min_i16(a: I16, b: I16) -> I16, SHORT.commutes() => a.smin(b);
    v_max_i16(a: I16, b: I16) -> I16, SHORT.commutes() => a.smax(b);
    v_min_u16(a: I16, b: I16) -> I16, SHORT.commutes() => a.umin(b);
    v_max_u16(a: I16, b: I16) -> I16, SHORT.commutes() => a.umax(b);
    v_min3_i16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a.smin(b).smin(c);
    v_max3_i16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a.smax(b).smax(c);
    v_med3_i16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => signed_median(a, b, c);
    v_min3_u16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a.umin(b).umin(c);
    v_max3_u16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => a.umax(b).umax(c);
    v_med3_u16(a: I16, b: I16, c: I16) -> I16, HALF3.commutes() => unsigned_median(a, b, c);
    v_mov_b16(a: I16) -> I16, VOP1.since(Gfx11).before(Gfx12) => a;
    v_not_b16(a: I16) -> I16, VOP1.since(Gfx11) => !a;
    v_and_b16(a: I16, b: I16) -> I16, BITWISE => a & b;
    v_or_b16(a: I16, b: I16) -> I16, BITWISE => a | b;
    v_xor_b16(a: I16, b: I16) -> I16, BITWISE => a ^ b;
    v_cndmask_b16(otherwise: I16, then: I16, mask: I1) -> I16,
        VOP3.since(Gfx11).with(Traits::SIGN_MODIFIERS) => mask.select(then, otherwise);

    v_pk_add_u16(a: I16, b: I16) -> I16, PACKED.commutes() => a + b,
        Clamped v_pk_add_u16_clamp => unsigned_sum(a, b);
    v_pk_sub_u16(a: I16, b: I16) -> I16, PACKED => a - b,
        Clamped v_pk_sub_u16_clamp => unsigned_difference(a, b);
    v_pk_add_i16(a: I16, b: I16) -> I16, PACKED.commutes() => a + b,
        Clamped v_pk_add_i16_clamp => signed_sum(a, b);
    v_pk_sub_i16(a: I16, b: I16) -> I16, PACKED => a - b,
        Clamped v_pk_sub_i16_clamp => signed_difference(a, b);
    v_pk_mul_lo_u16(a: I16, b: I16) -> I16, PACKED.commutes() => a * b;
    v_pk_mad_u16(a: I16, b: I16, c: I16) -> I16, PACKED.commutes() => a * b + c;
    v_pk_mad_i16(a: I16, b: I16, c: I16) -> I16, PACKED.commutes() => a * b + c;
    v_pk_lshlrev_b16(count: I16, a: I16) -> I16, PACKED => a << amount(count, a);
    v_pk_lshrrev_b16(count: I16, a: I16) -> I16, PACKED => a >> amount(count, a);
    v_pk_ashrrev_i16(count: I16, a: I16) -> I16, PACKED => a.ashr(amount(count, a));
    v_pk_min_i16(a: I16, b: I16) -> I16, PACKED.commutes() => a.smin(b);
    v_pk_max_i16(a: I16, b: I16) -> I16, PACKED.commutes() => a.smax(b);
    v_pk_min_u16(a: I16, b: I16) -> I16, PACKED.commutes() => a.umin(b);
    v_pk_max_u16(a: I16, b: I16) -> I16, PACKED.commutes() => a.umax(b);
}

instructions! { [arithmetic]
    v_add_f16(a: F16, b: F16) -> F16, HALF2.commutes() => a.fadd(b);
    v_sub_f16(a: F16, b: F16) -> F16, HALF2.twin(v_subrev_f16::opcode) => a.fsub(b);
    v_subrev_f16(a: F16, b: F16) -> F16, HALF2.twin(v_sub_f16::opcode) => b.fsub(a);
    v_mul_f16(a: F16, b: F16) -> F16, HALF2.commutes() => a.fmul(b);
    v_fma_f16(a: F16, b: F16, c: F16) -> F16, HALF3.commutes() => a.fma(b, c);
    v_fmac_f16(a: F16, b: F16, c: F16) -> F16, SINCE_GFX10.commutes().tied(2) => a.fma(b, c);
    v_fmaak_f16(a: F16, b: F16, k: F16) -> F16, with_literal(SINCE_GFX10, 2) => a.fma(b, k);
    v_fmamk_f16(a: F16, k: F16, c: F16) -> F16, with_literal(SINCE_GFX10, 1) => a.fma(k, c);
    v_mad_f16(a: F16, b: F16, c: F16) -> F16, HALF3.commutes().before(Gfx10) => multiply_add(a, b, c);
    v_mad_legacy_f16(a: F16, b: F16, c: F16) -> F16, VOP3.needs(Alu16).before(Gfx10).commutes()
        => multiply_add(a, b, c);
    v_mac_f16(a: F16, b: F16, c: F16) -> F16, GFX9_ONLY.commutes().tied(2) => multiply_add(a, b, c);
    v_madak_f16(a: F16, b: F16, k: F16) -> F16, with_literal(GFX9_ONLY, 2) => multiply_add(a, b, k);
    v_madmk_f16(a: F16, k: F16, c: F16) -> F16, with_literal(GFX9_ONLY, 1) => multiply_add(a, k, c);
    v_min_f16(eval: &mut Eval, a: F16, b: F16) -> F16, HALF2.named(Gfx12, "v_min_num_f16").commutes() => least(eval, a, b);
    v_max_f16(eval: &mut Eval, a: F16, b: F16) -> F16, HALF2.named(Gfx12, "v_max_num_f16").commutes() => greatest(eval, a, b);
    v_min3_f16(eval: &mut Eval, a: F16, b: F16, c: F16) -> F16, HALF3.named(Gfx12, "v_min3_num_f16").commutes()
        => least(eval, least(eval, a, b), c);
    v_max3_f16(eval: &mut Eval, a: F16, b: F16, c: F16) -> F16, HALF3.named(Gfx12, "v_max3_num_f16").commutes()
        => greatest(eval, greatest(eval, a, b), c);
    v_med3_f16(eval: &mut Eval, a: F16, b: F16, c: F16) -> F16, HALF3.named(Gfx12, "v_med3_num_f16").commutes() => median(eval, a, b, c);
    v_minmax_f16(eval: &mut Eval, a: F16, b: F16, c: F16) -> F16, VOP3.named(Gfx12, "v_minmax_num_f16").commutes().since(Gfx11)
        => greatest(eval, least(eval, a, b), c);
    v_maxmin_f16(eval: &mut Eval, a: F16, b: F16, c: F16) -> F16, VOP3.named(Gfx12, "v_maxmin_num_f16").commutes().since(Gfx11)
        => least(eval, greatest(eval, a, b), c);
    v_minimum_f16(a: F16, b: F16) -> F16, HALF3.commutes().since(Gfx12) => minimum_of(a, b);
    v_maximum_f16(a: F16, b: F16) -> F16, HALF3.commutes().since(Gfx12) => maximum_of(a, b);
    v_floor_f16(a: F16) -> F16, HALF1 => a.round(Rounding::Down);
    v_ceil_f16(a: F16) -> F16, HALF1 => a.round(Rounding::Up);
    v_trunc_f16(a: F16) -> F16, HALF1 => a.round(Rounding::TowardZero);
    v_rndne_f16(a: F16) -> F16, HALF1 => a.round(Rounding::NearestEven);
    v_fract_f16(a: F16) -> F16, HALF1 => fraction(a);
    v_ldexp_f16(a: F16, exponent: I16) -> F16, HALF2 => a.ldexp(exponent);
    v_frexp_mant_f16(a: F16) -> F16, HALF1 => a.frexp_mantissa();
    v_frexp_exp_i16_f16(a: F16) -> I16, HALF1 => a.frexp_exponent().zext(16);
    v_rcp_f16(a: F16) -> F16, TRANSCENDENTAL => reciprocal(a);
    v_sqrt_f16(a: F16) -> F16, TRANSCENDENTAL => a.sqrt();
    v_rsq_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Rsqrt);
    v_exp_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Exp2);
    v_log_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::Log2);
    v_sin_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::SinTurns);
    v_cos_f16(a: F16) -> F16, TRANSCENDENTAL => a.real(RealFunction::CosTurns);

    v_pk_add_f16(a: F16, b: F16) -> F16, PACKED.commutes() => a.fadd(b);
    v_pk_mul_f16(a: F16, b: F16) -> F16, PACKED.commutes() => a.fmul(b);
    v_pk_fma_f16(a: F16, b: F16, c: F16) -> F16, PACKED.commutes() => a.fma(b, c);
    v_pk_min_f16(eval: &mut Eval, a: F16, b: F16) -> F16, PACKED.named(Gfx12, "v_pk_min_num_f16").commutes() => least(eval, a, b);
    v_pk_max_f16(eval: &mut Eval, a: F16, b: F16) -> F16, PACKED.named(Gfx12, "v_pk_max_num_f16").commutes() => greatest(eval, a, b);

    // A source that `op_sel_hi` marks as a half is extended to a float first.
    v_mad_mix_f32(a: F32, b: F32, c: F32) -> F32, MIX.needs(MadMix) => multiply_add(a, b, c);
    v_mad_mixlo_f16(a: F32, b: F32, c: F32) -> F16, MIX.needs(MadMix)
        => multiply_add(a, b, c).convert_float(16);
    v_mad_mixhi_f16(a: F32, b: F32, c: F32) -> F16, MIX.needs(MadMix).with(Traits::WRITES_HIGH)
        => multiply_add(a, b, c).convert_float(16);
    v_fma_mix_f32(a: F32, b: F32, c: F32) -> F32, MIX.needs(FmaMix) => a.fma(b, c);
    v_fma_mixlo_f16(a: F32, b: F32, c: F32) -> F16, MIX.needs(FmaMix) => a.fma(b, c).convert_float(16);
    v_fma_mixhi_f16(a: F32, b: F32, c: F32) -> F16, MIX.needs(FmaMix).with(Traits::WRITES_HIGH)
        => a.fma(b, c).convert_float(16);
}
