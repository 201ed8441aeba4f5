//! Selects integer and float comparisons and class tests. A vector comparison writes a lane mask. A
//! scalar one sets `scc`, and needs uniform operands.

use crate::rules::prelude::*;

/// A swapped comparison matches too, so `>` and `>=` need no arm.
#[select(each(
    Predicate = [Eq, Ne, Ult, Ule, Slt, Sle],
    on_scalar = [s_cmp_eq_u32, s_cmp_lg_u32, s_cmp_lt_u32, s_cmp_le_u32, s_cmp_lt_i32, s_cmp_le_i32],
    on_dwords = [v_cmp_eq_u32, v_cmp_ne_u32, v_cmp_lt_u32, v_cmp_le_u32, v_cmp_lt_i32, v_cmp_le_i32],
    on_pairs = [v_cmp_eq_u64, v_cmp_ne_u64, v_cmp_lt_u64, v_cmp_le_u64, v_cmp_lt_i64, v_cmp_le_i64],
    on_halves = [v_cmp_eq_u16, v_cmp_ne_u16, v_cmp_lt_u16, v_cmp_le_u16, v_cmp_lt_i16, v_cmp_le_i16],
))]
fn integer_comparisons(root: I1) -> I1 {
    match root {
        scc(icmp(Predicate, x, y)) if scalar(root) => on_scalar(x, y),
        icmp(Predicate, x, y) if scalar(root) => s_cselect_b64(true, false, on_scalar(x, y)),
        icmp(Predicate, x, y) => on_dwords(x, y),
        icmp(Predicate, x, y) => on_pairs(x, y),
        icmp(Predicate, x, y) => on_halves(x, y),
    }
}

/// The scalar unit compares pairs for equality only, and tests single bits.
#[select(when = scalar(root), each(
    Predicate = [Eq, Ne], on_pairs = [s_cmp_eq_u64, s_cmp_lg_u64], test_bit = [s_bitcmp0_b32, s_bitcmp1_b32],
))]
fn scalar_equalities(root: I1) -> I1 {
    match root {
        scc(icmp(Predicate, x, y)) => on_pairs(x, y),
        scc(icmp(Predicate, and(x, m @ Const), 0)) if m.is_power_of_two() => {
            test_bit(x, const { m.log2() })
        }
    }
}

/// Pairs that fit in dwords compare as dwords, and a sign is in the high half.
#[combine(alternative, first)]
fn narrow_wide_comparisons(root: I1) -> I1 {
    match root {
        icmp(p, x, y) if fits_signed(x, 32) && fits_signed(y, 32) => icmp(p, low(x), low(y)),
        icmp(p @ Const, x, y) if fits_unsigned(x, 32) && fits_unsigned(y, 32) => {
            icmp(const { p.is_equality().select(p, p | 8) }, low(x), low(y))
        }
        icmp(Slt, x, 0) => icmp(Slt, high(x), 0),
        icmp(Sgt, x, -1) => icmp(Sgt, high(x), -1),
    }
}

/// Each float predicate has an instruction; the unordered ones are negations.
#[select(each(
    Predicate = [Oeq, One, Olt, Ole, Ord, Ueq, Une, Ult, Ule, Uno],
    on_half = [v_cmp_eq_f16, v_cmp_lg_f16, v_cmp_lt_f16, v_cmp_le_f16, v_cmp_o_f16, v_cmp_nlg_f16, v_cmp_neq_f16, v_cmp_nge_f16, v_cmp_ngt_f16, v_cmp_u_f16],
    on_float = [v_cmp_eq_f32, v_cmp_lg_f32, v_cmp_lt_f32, v_cmp_le_f32, v_cmp_o_f32, v_cmp_nlg_f32, v_cmp_neq_f32, v_cmp_nge_f32, v_cmp_ngt_f32, v_cmp_u_f32],
    on_double = [v_cmp_eq_f64, v_cmp_lg_f64, v_cmp_lt_f64, v_cmp_le_f64, v_cmp_o_f64, v_cmp_nlg_f64, v_cmp_neq_f64, v_cmp_nge_f64, v_cmp_ngt_f64, v_cmp_u_f64],
))]
fn float_comparisons(root: I1) -> I1 {
    match root {
        fcmp(Predicate, x, y) => on_half(x, y),
        fcmp(Predicate, x, y) => on_float(x, y),
        fcmp(Predicate, x, y) => on_double(x, y),
    }
}

/// Two predicates do not look at their operands.
#[legalize]
fn constant_float_comparisons<T: Float>(root: I1) -> I1 {
    match root {
        fcmp::<T>(Never, _, _) => false,
        fcmp::<T>(Always, _, _) => true,
    }
}

/// The class mask is laid out as `llvm.is.fpclass` has it.
#[select(each(test = [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64], Tested = [F16, F32, F64]))]
fn float_classes(root: I1) -> I1 {
    match root {
        is_fpclass(x @ Tested, classes) | class(x @ Tested, classes) => test(x, classes),
    }
}

/// Every comparison has an opposite.
#[combine(alternative)]
fn inverted_comparisons<T: Int, F: Float>(root: I1) -> I1 {
    match root {
        xor(icmp(p @ Const, x @ T, y), true) => icmp(const { p.inverse() }, x, y),
        xor(fcmp(p @ Const, x @ F, y), true) => fcmp(const { p.float_inverse() }, x, y),
    }
}
