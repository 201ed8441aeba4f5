//! Selects arithmetic on halves, floats and doubles. Besides one instruction for each op, the rules
//! offer fused multiply-adds, medians, and the modifiers for signs, clamping and scaling.

use crate::rules::prelude::*;

/// Signs are source modifiers.
#[select]
fn sign_modifiers<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(x) => neg_modifier(x),
        fabs(x) => abs_modifier(x),
    }
}

macro_rules! float_arithmetic {
    ($name:ident, $ty:ident, [$($binary:ident),*], [$($unary:ident),*], $fma:ident, $mul:ident) => {
        mod $name {
            use super::*;

            /// In IEEE mode a minimum or maximum quiets a signalling NaN, which `minnum` allows.
            #[select(each(op = [fadd, fmul, minnum, maxnum], instruction = [$($binary),*]))]
            fn float_binary(root: $ty) -> $ty {
                match root {
                    op(x, y) => instruction(x, y),
                }
            }

            /// Rounding, and the approximate functions that are defined as the hardware's.
            #[select(each(
                op = [ffloor, fceil, ftrunc, frint, fract, frexp_mant, rcp, rsq, amdgcn_sqrt],
                instruction = [$($unary),*],
            ))]
            fn float_unary(root: $ty) -> $ty {
                match root {
                    op(x) => instruction(x),
                }
            }

            /// `fmuladd` fuses where that runs at full rate.
            #[select(predicates = [HasFastFmaF32])]
            fn fuse_multiply_add(root: $ty) -> $ty {
                match root {
                    fmuladd(x, y, z) => $fma(x, y, z),
                }
            }

            /// Any arithmetic canonicalizes.
            #[select]
            fn float_fma_and_canonicalize(root: $ty) -> $ty {
                match root {
                    fma(x, y, z) => $fma(x, y, z),
                    canonicalize(x) => $mul(1.0, x),
                }
            }
        }
    };
}

float_arithmetic!(
    half,
    F16,
    [v_add_f16, v_mul_f16, v_min_f16, v_max_f16],
    [
        v_floor_f16,
        v_ceil_f16,
        v_trunc_f16,
        v_rndne_f16,
        v_fract_f16,
        v_frexp_mant_f16,
        v_rcp_f16,
        v_rsq_f16,
        v_sqrt_f16
    ],
    v_fma_f16,
    v_mul_f16
);
float_arithmetic!(
    single,
    F32,
    [v_add_f32, v_mul_f32, v_min_f32, v_max_f32],
    [
        v_floor_f32,
        v_ceil_f32,
        v_trunc_f32,
        v_rndne_f32,
        v_fract_f32,
        v_frexp_mant_f32,
        v_rcp_f32,
        v_rsq_f32,
        v_sqrt_f32
    ],
    v_fma_f32,
    v_mul_f32
);
float_arithmetic!(
    double,
    F64,
    [v_add_f64, v_mul_f64, v_min_f64, v_max_f64],
    [
        v_floor_f64,
        v_ceil_f64,
        v_trunc_f64,
        v_rndne_f64,
        v_fract_f64,
        v_frexp_mant_f64,
        v_rcp_f64,
        v_rsq_f64,
        v_sqrt_f64
    ],
    v_fma_f64,
    v_mul_f64
);

/// Ops that are another op under a second name.
#[legalize]
fn float_synonyms<T: Float>(root: V<T>) -> V<T> {
    match root {
        fnearbyint(x) | froundeven(x) => frint(x),
        frexp_mantissa(x) => frexp_mant(x),
        amdgcn_ldexp(x, n) => ldexp(x, n),
    }
}

/// A known sign is a modifier.
#[combine(alternative, first)]
fn copy_known_sign<T: Float>(root: V<T>) -> V<T> {
    match root {
        copysign(x, c @ Const) if c.sign() => fneg(fabs(x)),
        copysign(x, c @ Const) if !c.sign() => fabs(x),
    }
}

/// Instructions that only floats have.
#[select]
fn float_only(root: F32) -> F32 {
    match root {
        fsub(x, y) => v_sub_f32(x, y),
        fadd(x, fneg(y)) => v_sub_f32(x, y),
        ldexp(x, n @ I32) => v_ldexp_f32(x, n),
        fmed3(x, y, z) => v_med3_f32(x, y, z),
        fmin_legacy(x, y) => v_min_legacy_f32(x, y),
        fmax_legacy(x, y) => v_max_legacy_f32(x, y),
        fmul_legacy(x, y) => v_mul_legacy_f32(x, y),
        fma_legacy(x, y, z) => v_fma_legacy_f32(x, y, z),
        fmad_ftz(x, y, z) => v_mad_f32(x, y, z),
        rcp_legacy(x) => v_rcp_legacy_f32(x),
        amdgcn_exp2(x) => v_exp_f32(x),
        amdgcn_log(x) => v_log_f32(x),
        amdgcn_sin(x) => v_sin_f32(x),
        amdgcn_cos(x) => v_cos_f32(x),
        copysign(x, y) => v_bfi_b32(const { 0x7fff_ffff }, x, y),
    }
}

/// Instructions that only halves have.
#[select]
fn half_only(root: F16) -> F16 {
    match root {
        fsub(x, y) => v_sub_f16(x, y),
        ldexp(x, n @ I16) => v_ldexp_f16(x, n),
        ldexp(x, n @ I32) => v_ldexp_f16(x, trunc(smin(smax(n, -64), 64))),
        fmed3(x, y, z) => v_med3_f16(x, y, z),
        fmad_ftz(x, y, z) => v_mad_f16(x, y, z),
        amdgcn_exp2(x) => v_exp_f16(x),
        amdgcn_log(x) => v_log_f16(x),
        amdgcn_sin(x) => v_sin_f16(x),
        amdgcn_cos(x) => v_cos_f16(x),
        copysign(x, y) => v_bfi_b32(const { 0x7fff }, x, y),
    }
}

/// Doubles have no subtraction, and keep their sign in the high half.
#[select]
fn double_only(root: F64) -> F64 {
    match root {
        fsub(x, y) => v_add_f64(x, fneg(y)),
        ldexp(x, n @ I32) => v_ldexp_f64(x, n),
        copysign(x, y) => {
            let x = bitcast(x);
            sequence2(low(x), v_bfi_b32(0x7fff_ffff, high(x), high(bitcast(y))))
        }
    }
}

/// `v_mad_f32` rounds as a product and a sum do, but flushes denormals.
#[select(when = root.mode().flushes_both_ways(32))]
fn unfused_multiply_add(root: F32) -> F32 {
    match root {
        fmuladd(x, y, z) | fadd(fmul(x, y), z) => v_mad_f32(x, y, z),
        fsub(fmul(x, y), z) => v_mad_f32(x, y, fneg(z)),
        fsub(z, fmul(x, y)) => v_mad_f32(fneg(x), y, z),
    }
}

/// Where 32-bit `fma` runs at full rate but there is no 16-bit one, halves go through floats.
#[legalize(predicates = [HasFastFmaF32, not(HasAlu16)])]
fn multiply_add_halves(root: F16) -> F16 {
    match root {
        fmuladd(x, y, z) => fadd(fmul(x, y), z),
    }
}

/// Where `fma` is slow, `fmuladd` is a product and a sum.
#[legalize(predicates = [not(HasFastFmaF32)])]
fn split_multiply_add<T: Float>(root: V<T>) -> V<T> {
    match root {
        fmuladd(x, y, z) if root.width() == 64 => fma(x, y, z),
        fmuladd(x, y, z) if root.width() < 64 => fadd(fmul(x, y), z),
    }
}

/// `contract` lets a product and a sum become one op.
#[combine(alternative, approximate)]
fn contract_multiply_add<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(fmul(x, y, [Contract]), z, [Contract]) => fmuladd(x, y, z),
        fsub(fmul(x, y, [Contract]), z, [Contract]) => fmuladd(x, y, fneg(z)),
        fsub(z, fmul(x, y, [Contract]), [Contract]) => fmuladd(fneg(x), y, z),
    }
}

/// Two extremes in one instruction.
#[select]
fn three_way_float_extremes(root: F32) -> F32 {
    match root {
        minnum(minnum(x, y), z) => v_min3_f32(x, y, z),
        maxnum(maxnum(x, y), z) => v_max3_f32(x, y, z),
        maxnum(minnum(x, y), z) => v_minmax_f32(x, y, z),
        minnum(maxnum(x, y), z) => v_maxmin_f32(x, y, z),
        minnum(maxnum(x, a @ Const), b @ Const) if a.flt(b) => v_med3_f32(x, a, b),
    }
}

/// A clamp to [0, 1] is a modifier.
#[select]
fn clamp_to_unit<T: Float>(root: V<T>) -> V<T> {
    match root {
        minnum(maxnum(x, 0.0), 1.0) => clamp_modifier(x),
    }
}

/// The output modifier scales by a small power of two. The hardware applies it only outside IEEE
/// mode and where denormals are flushed, and it loses the sign of a zero.
#[select(when = !root.mode().ieee && root.mode().flushes_both_ways(root.width()))]
fn output_modifiers<T: Float>(root: V<T>) -> V<T> {
    match root {
        fmul(x, factor @ (0.5 | 2.0 | 4.0), [Nsz]) => scale_modifier(x, factor),
        fadd(x, x, [Nsz]) => scale_modifier(x, 2.0),
    }
}

/// An approximate reciprocal of an approximate root is one instruction.
#[select(approximate)]
fn reciprocal_root(root: F32) -> F32 {
    match root {
        rcp(amdgcn_sqrt(x, [Afn]), [Afn]) => v_rsq_f32(x),
    }
}

/// Without NaNs, a clamp in either order and a median of three values are medians.
#[select]
fn medians_without_nans(root: F32) -> F32 {
    match root {
        maxnum(minnum(x, 1.0, [Nnan]), 0.0) | fmed3(x, 0.0, 1.0, [Nnan, Nsz]) => clamp_modifier(x),
        maxnum(minnum(x, b @ Const, [Nnan]), a @ Const) if a.flt(b) => v_med3_f32(x, a, b),
        maxnum(minnum(x, y, [Nnan]), minnum(maxnum(x, y), z, [Nnan])) => v_med3_f32(x, y, z),
    }
}

/// The digits that reduce the argument of a sine.
#[select]
fn digits_of_turn(root: F64) -> F64 {
    match root {
        trig_preop(x, segment) => v_trig_preop_f64(x, segment),
    }
}

/// Newer chips have the extremes that pass a NaN on.
#[select(each(
    op = [minimum, maximum],
    of_two = [v_minimum_f32, v_maximum_f32],
    of_three = [v_minimum3_f32, v_maximum3_f32],
))]
fn propagating_extremes(root: F32) -> F32 {
    match root {
        op(x, y) => of_two(x, y),
        op(x, y) => of_three(x, y, y),
        op(op(x, y), z) => of_three(x, y, z),
    }
}
