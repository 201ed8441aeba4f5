//! Selects arithmetic on floats in SGPRs, for the chips whose scalar unit has it. A uniform value
//! then takes no VGPR, and a branch on it needs no mask.

use crate::rules::prelude::*;

/// One instruction for each op.
#[select(predicates = [HasScalarFloat], when = scalar(root), each(
    op = [fadd, fsub, fmul, minnum, maxnum],
    instruction = [s_add_f32, s_sub_f32, s_mul_f32, s_min_f32, s_max_f32],
))]
fn scalar_float_binary(root: F32) -> F32 {
    match root {
        op(x, y) => instruction(x, y),
    }
}

/// The rest whose result is a float.
#[select(predicates = [HasScalarFloat], when = scalar(root))]
fn scalar_floats(root: F32) -> F32 {
    match root {
        fma(x, y, z) | fmuladd(x, y, z) => s_fmac_f32(x, y, z),
        ffloor(x) => s_floor_f32(x),
        fceil(x) => s_ceil_f32(x),
        ftrunc(x) => s_trunc_f32(x),
        frint(x) => s_rndne_f32(x),
        sitofp(x @ I32) => s_cvt_f32_i32(x),
        uitofp(x @ I32) => s_cvt_f32_u32(x),
    }
}

/// Conversions to integers saturate.
#[select(predicates = [HasScalarFloat], when = scalar(x))]
fn scalar_floats_to_integers(root: I32) -> I32 {
    match root {
        fptosi(x @ F32) | fptosi_sat(x @ F32) => s_cvt_i32_f32(x),
        fptoui(x @ F32) | fptoui_sat(x @ F32) => s_cvt_u32_f32(x),
    }
}

/// A comparison sets `scc` itself.
#[select(predicates = [HasScalarFloat], when = scalar(x) && scalar(y), each(
    Predicate = [Oeq, One, Olt, Ole, Ord, Ueq, Une, Ult, Ule, Uno],
    compare = [s_cmp_eq_f32, s_cmp_lg_f32, s_cmp_lt_f32, s_cmp_le_f32, s_cmp_o_f32, s_cmp_nlg_f32, s_cmp_neq_f32, s_cmp_nge_f32, s_cmp_ngt_f32, s_cmp_u_f32],
))]
fn scalar_float_comparisons(root: I1) -> I1 {
    match root {
        scc(fcmp(Predicate, x, y)) => compare(x, y),
    }
}
