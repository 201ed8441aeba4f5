//! Each of these must be refuted. Its comment says why.

use eggfold::amdgpu::prelude::atomic::SMIN;
use eggfold::amdgpu::prelude::*;

/// The arm that is not chosen may be poison.
#[combine]
fn select_as_and(root: I1) -> I1 {
    match root {
        select(c, x, false) => and(c, x),
    }
}

/// Likewise.
#[combine]
fn select_as_or(root: I1) -> I1 {
    match root {
        select(c, true, x) => or(c, x),
    }
}

/// Without `nsz`: -(1 + -1) is -0.
#[combine]
fn negated_sum<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(fadd(x, y)) => fadd(fneg(x), fneg(y)),
    }
}

/// On a NaN or a tie it gives the other operand.
#[combine]
fn legacy_min_swapped(root: F32) -> F32 {
    match root {
        select(fcmp(Olt, a, b), a, b) => fmin_legacy(b, a),
    }
}

/// The inner sum may now overflow.
#[combine]
fn reassociation_keeps_nsw<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(add(x, y, [Nsw]), z, [Nsw]) => add(x, add(y, z, [Nsw]), [Nsw]),
    }
}

/// A poison factor makes poison.
#[combine(equal)]
fn zero_product_as_equal<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(_, 0) => 0,
    }
}

/// Only one side can be poison.
#[combine(equal)]
fn dropped_flag_as_equal<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, y, [Nuw]) => add(x, y),
    }
}

/// The product may wrap.
#[combine]
fn invented_flag<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(x, 1) => mul(x, 2, [Nuw]),
    }
}

/// `nuw` means something else on a sum.
#[combine]
fn copied_flag<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(x, c @ Const, [f @ ..]) => add(x, const { -c }, [f]),
    }
}

/// Two uses of undef can add up to an odd number.
#[combine]
fn doubling_undef<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, 2) => add(x, x),
    }
}

/// The operand may be poison.
#[combine]
fn freeze_dropped<T: Int>(root: V<T>) -> V<T> {
    match root {
        freeze(x) => x,
    }
}

/// The operand may differ from use to use.
#[combine]
fn freeze_of_undef_dropped<T: Int>(root: V<T>) -> V<T> {
    match root {
        freeze(x) if never_poison(x) => x,
    }
}

/// Poison may not stand for undef.
#[combine]
fn undef_as_poison<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(_, x, Undef) => x,
    }
}

/// A shift rounds down.
#[combine]
fn signed_halving<T: Int>(root: V<T>) -> V<T> {
    match root {
        sdiv(x, 2) => ashr(x, 1),
    }
}

/// It may divide by zero.
#[combine]
fn division_from_nowhere<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, 0) => urem(0, x),
    }
}

/// The sum may reach the width.
#[combine]
fn shifts_add_up<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(shl(x, a @ Const), b @ Const) => shl(x, const { a + b }),
    }
}

/// The sum may wrap.
#[combine]
fn comparison_through_sum<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Slt, x @ T, add(x, 1)) => true,
    }
}

/// Complements are in the opposite order.
#[combine]
fn predicate_not_swapped<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, xor(x @ T, -1), xor(y, -1)) => icmp(p, x, y),
    }
}

/// The operand may be negative.
#[combine]
fn extension_of_the_wrong_kind<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        sext(x @ U) => zext(x),
    }
}

/// It is the bits known to be clear that a mask cannot change.
#[combine]
fn fact_misread<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(x, c @ Const) if (known_ones(x) | c) == -1 => x,
    }
}

/// It holds up to 32 bits.
#[combine]
fn wide_only<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(x, 32) => 0,
    }
}

/// -0 + 0 is +0.
#[combine]
fn sum_with_zero<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(x, 0.0) => x,
    }
}

/// Infinity times zero is NaN.
#[combine]
fn product_with_zero<T: Float>(root: V<T>) -> V<T> {
    match root {
        fmul(_, 0.0, [Nsz]) => 0.0,
    }
}

/// The operand may be infinite.
#[combine]
fn difference_with_itself<T: Float>(root: V<T>) -> V<T> {
    match root {
        fsub(x, x) => 0.0,
    }
}

/// NaN is not.
#[combine]
fn equal_to_itself<T: Float>(root: I1) -> I1 {
    match root {
        fcmp(Oeq, x @ T, x) => true,
    }
}

/// Arithmetic may change the sign and payload of a NaN.
#[combine]
fn negation_as_difference<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(x) => fsub(-0.0, x),
    }
}

/// It quiets a NaN.
#[combine]
fn canonicalize_dropped<T: Float>(root: V<T>) -> V<T> {
    match root {
        canonicalize(x) => x,
    }
}

/// It flushes a denormal in some modes.
#[combine]
fn flush_dropped<T: Float>(root: V<T>) -> V<T> {
    match root {
        canonicalize(x, [Nnan]) => x,
    }
}

/// It rounds once.
#[combine]
fn fused_without_a_flag(root: F16) -> F16 {
    match root {
        fadd(fmul(x, y), z) => fma(x, y, z),
    }
}

/// The instruction flushes denormals.
#[select]
fn mad_in_every_mode(root: F32) -> F32 {
    match root {
        fadd(fmul(x, y), z) => v_mad_f32(x, y, z),
    }
}

/// The amount comes first.
#[select]
fn operands_not_reversed(root: I32) -> I32 {
    match root {
        shl(x, n) => v_lshlrev_b32(x, n),
    }
}

/// The rest of the register is not clear.
#[select]
fn garbage_above(root: I32) -> I32 {
    match root {
        zext(x @ I8) => reuse(x),
    }
}

/// It extends with zeros.
#[select]
fn load_of_the_wrong_sign(root: I32) -> I32 {
    match root {
        sext(load_global::<I8>(a, policy)) => global_load_ubyte(a, policy),
    }
}

/// Half of the value is lost.
#[select]
fn store_of_the_wrong_size(root: Void) -> Void {
    match root {
        store_global(a, x @ I32, policy) => global_store_short(a, x, policy),
    }
}

/// It reads LDS.
#[select]
fn load_from_the_wrong_memory(root: I32) -> I32 {
    match root {
        load_private(a, policy) => ds_read_b32(a, policy),
    }
}

/// It compares as unsigned.
#[select]
fn atomic_of_the_wrong_sign(root: I32) -> I32 {
    match root {
        atomic_local(SMIN, a, x, policy) => ds_min_u32(a, x, policy),
    }
}

/// The new value comes first.
#[select]
fn swap_operands_exchanged(root: I32) -> I32 {
    match root {
        compare_swap_local(a, expected, new, policy) => ds_cmpst_b32(a, expected, new, policy),
    }
}

/// The lanes may differ.
#[select]
fn first_lane_of_any_value(root: I32) -> I32 {
    match root {
        readfirstlane(x) => reuse(x),
    }
}

/// Nothing allows the different rounding.
#[combine(approximate)]
fn inexact_without_a_flag<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(fadd(x, y), z) => fadd(x, fadd(y, z)),
    }
}

/// It is no identity of real numbers.
#[combine(approximate)]
fn inexact_and_untrue<T: Float>(root: V<T>) -> V<T> {
    match root {
        fdiv(x, y, [Arcp]) => fmul(y, fdiv(1.0, x)),
    }
}

/// The error grows with the exponent.
#[legalize(ulps = 1)]
fn inexact_beyond_its_bound(root: F32) -> F32 {
    match root {
        exp(x) => exp2(fmul(x, literal(std::f64::consts::LOG2_E))),
    }
}

/// If one undef lies behind both, `y` is at most `x` at no two uses in particular.
#[combine]
fn order_of_undefs<T: Int>(root: V<T>) -> V<T> {
    match root {
        usub_sat(x, y) if known_ule(y, x) => sub(x, y),
    }
}

/// The base may lie just below the aperture of LDS, and the sum inside it.
#[select]
fn flat_offset_from_any_base(root: I64) -> I64 {
    match root {
        flat_address(add(a, c @ Const, [Nuw])) if c < 2048 => flat_displaced(a, c),
    }
}

/// With two in the low bits of each part, the load loses their carry.
#[select]
fn scalar_offset_of_any_bytes(root: I64) -> I64 {
    match root {
        scalar_address(add(base, zext(x @ I32))) => scalar_base_and_offset(base, x),
    }
}

/// The base may be negative.
#[select]
fn private_offset_from_any_base(root: I32) -> I32 {
    match root {
        private_address(add(a, c @ Const)) if c < 2048 => private_displaced(a, c),
    }
}

/// A mode may flush results only, and the instruction also flushes its operands.
#[select(when = root.mode().flushes_outputs(32))]
fn multiply_add_where_operands_are_kept(root: F32) -> F32 {
    match root {
        canonicalize(fadd(x, y)) => v_mad_f32(x, 1.0, y),
    }
}
