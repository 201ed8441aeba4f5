//! The rows of the vector comparisons, `v_cmp_*`. Each compares integers or floats, or tests a
//! float's class, in every active lane, and writes a lane mask.

use super::vocabulary::*;

const VOPC: Row = Row::new(Format::Vopc);

macro_rules! integer_comparisons {
    ($($ty:ident, $row:expr, $less:ident: $eq:ident $ne:ident $lt:ident $le:ident $gt:ident $ge:ident;)*) => {
        instructions! { [] $(
            $eq(a: $ty, b: $ty) -> I1, $row.commutes() => a.equals(b);
            $ne(a: $ty, b: $ty) -> I1, $row.commutes() => a.differs(b);
            $lt(a: $ty, b: $ty) -> I1, $row.twin($gt::opcode) => a.$less(b);
            $le(a: $ty, b: $ty) -> I1, $row.twin($ge::opcode) => !b.$less(a);
            $gt(a: $ty, b: $ty) -> I1, $row.twin($lt::opcode) => b.$less(a);
            $ge(a: $ty, b: $ty) -> I1, $row.twin($le::opcode) => !a.$less(b);
        )* }
    };
}

macro_rules! float_comparisons {
    ($(
        $ty:ident, $row:expr, $class:ident:
        $eq:ident $lg:ident $lt:ident $le:ident $gt:ident $ge:ident $ordered:ident
        $neq:ident $nlg:ident $nlt:ident $nle:ident $ngt:ident $nge:ident $unordered:ident;
    )*) => {
        instructions! { [arithmetic] $(
            $eq(a: $ty, b: $ty) -> I1, $row.commutes() => a.feq(b);
            $lg(a: $ty, b: $ty) -> I1, $row.commutes() => a.flt(b) | a.fgt(b);
            $lt(a: $ty, b: $ty) -> I1, $row.twin($gt::opcode) => a.flt(b);
            $le(a: $ty, b: $ty) -> I1, $row.twin($ge::opcode) => a.fle(b);
            $gt(a: $ty, b: $ty) -> I1, $row.twin($lt::opcode) => a.fgt(b);
            $ge(a: $ty, b: $ty) -> I1, $row.twin($le::opcode) => a.fge(b);
            $ordered(a: $ty, b: $ty) -> I1, $row.commutes() => !(a.is_nan() | b.is_nan());
            $neq(a: $ty, b: $ty) -> I1, $row.commutes() => !a.feq(b);
            $nlg(a: $ty, b: $ty) -> I1, $row.commutes() => !(a.flt(b) | a.fgt(b));
            $nlt(a: $ty, b: $ty) -> I1, $row.twin($ngt::opcode) => !a.flt(b);
            $nle(a: $ty, b: $ty) -> I1, $row.twin($nge::opcode) => !a.fle(b);
            $ngt(a: $ty, b: $ty) -> I1, $row.twin($nlt::opcode) => !a.fgt(b);
            $nge(a: $ty, b: $ty) -> I1, $row.twin($nle::opcode) => !a.fge(b);
            $unordered(a: $ty, b: $ty) -> I1, $row.commutes() => a.is_nan() | b.is_nan();
        )* }
        instructions! { [] $(
            $class(a: $ty, classes: I32) -> I1, $row => (a.float_class().zext(32) & classes).differs(0);
        )* }
    };
}

integer_comparisons! {
    I16, VOPC.needs(Alu16), slt:
        v_cmp_eq_i16 v_cmp_ne_i16 v_cmp_lt_i16 v_cmp_le_i16 v_cmp_gt_i16 v_cmp_ge_i16;
    I16, VOPC.needs(Alu16), ult:
        v_cmp_eq_u16 v_cmp_ne_u16 v_cmp_lt_u16 v_cmp_le_u16 v_cmp_gt_u16 v_cmp_ge_u16;
    I32, VOPC, slt:
        v_cmp_eq_i32 v_cmp_ne_i32 v_cmp_lt_i32 v_cmp_le_i32 v_cmp_gt_i32 v_cmp_ge_i32;
    I32, VOPC, ult:
        v_cmp_eq_u32 v_cmp_ne_u32 v_cmp_lt_u32 v_cmp_le_u32 v_cmp_gt_u32 v_cmp_ge_u32;
    I64, VOPC, slt:
        v_cmp_eq_i64 v_cmp_ne_i64 v_cmp_lt_i64 v_cmp_le_i64 v_cmp_gt_i64 v_cmp_ge_i64;
    I64, VOPC, ult:
        v_cmp_eq_u64 v_cmp_ne_u64 v_cmp_lt_u64 v_cmp_le_u64 v_cmp_gt_u64 v_cmp_ge_u64;
}

float_comparisons! {
    F16, VOPC.needs(Alu16), v_cmp_class_f16:
        v_cmp_eq_f16 v_cmp_lg_f16 v_cmp_lt_f16 v_cmp_le_f16 v_cmp_gt_f16 v_cmp_ge_f16 v_cmp_o_f16
        v_cmp_neq_f16 v_cmp_nlg_f16 v_cmp_nlt_f16 v_cmp_nle_f16
        v_cmp_ngt_f16 v_cmp_nge_f16 v_cmp_u_f16;
    F32, VOPC, v_cmp_class_f32:
        v_cmp_eq_f32 v_cmp_lg_f32 v_cmp_lt_f32 v_cmp_le_f32 v_cmp_gt_f32 v_cmp_ge_f32 v_cmp_o_f32
        v_cmp_neq_f32 v_cmp_nlg_f32 v_cmp_nlt_f32 v_cmp_nle_f32
        v_cmp_ngt_f32 v_cmp_nge_f32 v_cmp_u_f32;
    F64, VOPC.slow(), v_cmp_class_f64:
        v_cmp_eq_f64 v_cmp_lg_f64 v_cmp_lt_f64 v_cmp_le_f64 v_cmp_gt_f64 v_cmp_ge_f64 v_cmp_o_f64
        v_cmp_neq_f64 v_cmp_nlg_f64 v_cmp_nlt_f64 v_cmp_nle_f64
        v_cmp_ngt_f64 v_cmp_nge_f64 v_cmp_u_f64;
}
