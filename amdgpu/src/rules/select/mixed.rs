//! Selects mixed-precision multiply-adds, on the chips that have them. These fold the extension of
//! `half` sources, and the rounding of the result to `half`, into one instruction.

use crate::rules::prelude::*;

#[fragment]
fn widened(half: F16) -> F32 {
    either(fpext(half), either(fneg(fpext(half)), fabs(fpext(half))))
}

/// A source is a float as it is, or a half that the instruction widens.
#[select]
fn mixed_sources(root: F32) -> F32 {
    match root {
        mixed_source(x) => x,
        mixed_source(fpext(x)) => half_source(x),
        mixed_source(fpext(bitcast::<F16>(trunc::<I16>(lshr(x, 16))))) => high_half_source(x),
        mixed_source(fneg(fpext(x @ F16)) | fpext(fneg(x @ F16))) => {
            neg_modifier(mixed_source(fpext(x)))
        }
        mixed_source(fabs(fpext(x @ F16)) | fpext(fabs(x @ F16))) => {
            abs_modifier(mixed_source(fpext(x)))
        }
    }
}

/// The fused form keeps denormals; the unfused one flushes them whatever the mode.
#[select(first, when = !flushes || root.mode().flushes_both_ways(32), each(
    op = [fma, fmuladd, fmuladd],
    mixed = [v_fma_mix_f32, v_fma_mix_f32, v_mad_mix_f32],
    flushes = [false, false, true],
))]
fn mixed_multiply_add(root: F32) -> F32 {
    match root {
        op(x @ widened(h), y, z) | op(x, y, z @ widened(h)) => {
            mixed(mixed_source(x), mixed_source(y), mixed_source(z))
        }
    }
}

/// The result can be rounded to a half as it is written.
#[select(first, when = !flushes || root.mode().flushes_both_ways(32), each(
    op = [fma, fmuladd, fmuladd],
    mixed = [v_fma_mixlo_f16, v_fma_mixlo_f16, v_mad_mixlo_f16],
    flushes = [false, false, true],
))]
fn mixed_multiply_add_to_half(root: F16) -> F16 {
    match root {
        fptrunc(op(x, y, z)) => mixed(mixed_source(x), mixed_source(y), mixed_source(z)),
    }
}
