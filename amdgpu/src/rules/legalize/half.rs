//! Legalizes `half` ops that the chip has no instruction for, by computing them as floats. A float
//! has enough bits that rounding twice is harmless, except for a fused multiply-add.

use crate::rules::prelude::*;

#[fragment]
fn widened(x: F16) -> F32 {
    fpext(x)
}

/// Only the binary exponential and logarithm have instructions for halves.
#[legalize(ulps = 1, first)]
fn half_functions(root: F16) -> F16 {
    match root {
        exp2(x) => v_exp_f16(x),
        log2(x) => v_log_f16(x),
        exp2(x) => v_cvt_f16_f32(amdgcn_exp2(widened(x))),
        log2(x) => v_cvt_f16_f32(amdgcn_log(widened(x))),
        exp(x) => v_cvt_f16_f32(amdgcn_exp2(fmul(widened(x), literal(std::f64::consts::LOG2_E)))),
        exp10(x) => {
            v_cvt_f16_f32(amdgcn_exp2(fmul(widened(x), literal(std::f64::consts::LOG2_10))))
        }
        log(x) => v_cvt_f16_f32(fmul(amdgcn_log(widened(x)), literal(std::f64::consts::LN_2))),
        log10(x) => v_cvt_f16_f32(fmul(amdgcn_log(widened(x)), literal(std::f64::consts::LOG10_2))),
        pow(x, y) => v_cvt_f16_f32(pow(widened(x), widened(y))),
    }
}

/// Without 16-bit arithmetic, every op goes this way.
#[legalize(predicates = [not(HasAlu16)], each(op = [
    ffloor, fceil, ftrunc, frint, canonicalize, sqrt, frexp_mant, rcp, rsq, amdgcn_sqrt,
]))]
fn unary_half_as_float(root: F16) -> F16 {
    match root {
        op(x) => v_cvt_f16_f32(op(widened(x))),
    }
}

/// A sine that is rounded to a float first may end up one step from the nearest half.
#[legalize(predicates = [not(HasAlu16)], ulps = 1, each(op = [sin, cos]))]
fn half_trigonometry_as_float(root: F16) -> F16 {
    match root {
        op(x) => v_cvt_f16_f32(op(widened(x))),
    }
}

/// Without 16-bit arithmetic, ops on two halves go through floats too.
#[legalize(predicates = [not(HasAlu16)], each(op = [
    fadd, fsub, fmul, minnum, maxnum, minimum, maximum, minimumnum, maximumnum,
]))]
fn binary_half_as_float(root: F16) -> F16 {
    match root {
        op(x, y) => v_cvt_f16_f32(op(widened(x), widened(y))),
    }
}

/// A fused sum can need more bits than a float has.
#[legalize(predicates = [not(HasAlu16)])]
fn other_half_as_float(root: F16) -> F16 {
    match root {
        fma(x, y, z) => fptrunc(fma::<F64>(fpext(x), fpext(y), fpext(z))),
        fmed3(x, y, z) if !root.mode().ieee => {
            v_cvt_f16_f32(fmed3(widened(x), widened(y), widened(z)))
        }
        fmed3(x, y, z) if root.mode().ieee => {
            // Widening quiets a signalling NaN, which would have left the last operand.
            let signals = or(or(is_fpclass(x, 1), is_fpclass(y, 1)), is_fpclass(z, 1));
            v_cvt_f16_f32(select(signals, widened(z), fmed3(widened(x), widened(y), widened(z))))
        }
        ldexp(x, n @ I32) => v_cvt_f16_f32(ldexp(widened(x), n)),
    }
}

/// A conversion would change the class of a denormal or a signalling NaN, so the fields are moved.
#[legalize(predicates = [not(HasAlu16)])]
fn test_half_as_float(root: I1) -> I1 {
    match root {
        fcmp(p, x, y) => fcmp(p, widened(x), widened(y)),
        is_fpclass(x @ F16, classes) | class(x @ F16, classes) => {
            let bits = sext::<I32>(bitcast::<I16>(x));
            let kept = select(icmp(Eq, and(bits, 0x7c00), 0x7c00), 0x7000_0000, 0);
            class(bitcast::<F32>(or(and(shl(bits, 13), 0x8fff_e000), kept)), classes)
        }
    }
}
