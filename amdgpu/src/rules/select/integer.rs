//! Selects 32-bit integer arithmetic, on the scalar unit where the operands are uniform and
//! otherwise on the vector unit. The rules also offer carry chains, 24-bit products and
//! three-operand forms.

use crate::rules::prelude::*;

/// One instruction on either unit. Before gfx9 the vector sums also write a carry.
#[select(first, each(
    op = [add, sub, mul, umul_high, smul_high, umin, umax, smin, smax],
    on_scalar = [s_add_i32, s_sub_i32, s_mul_i32, s_mul_hi_u32, s_mul_hi_i32, s_min_u32, s_max_u32, s_min_i32, s_max_i32],
    on_vector = [v_add_u32, v_sub_u32, v_mul_lo_u32, v_mul_hi_u32, v_mul_hi_i32, v_min_u32, v_max_u32, v_min_i32, v_max_i32],
))]
fn integer_arithmetic(root: I32) -> I32 {
    match root {
        op(x, y) if scalar(root) => on_scalar(x, y),
        op(x, y) => on_vector(x, y),
    }
}

/// A sum whose carry nobody reads.
#[select(predicates = [not(HasAddNoCarry)], when = !scalar(root))]
fn sum_with_dead_carry(root: I32) -> I32 {
    match root {
        add(x, y) => v_add_co_u32(x, y),
        sub(x, y) => v_sub_co_u32(x, y),
    }
}

/// Each link of a carry chain is one instruction.
#[select(first)]
fn carry_in(root: I32) -> I32 {
    match root {
        add_with_carry(x, y, c) if scalar(root) => s_addc_u32(x, y, scc(c)),
        add_with_carry(x, y, c) => v_addc_co_u32(x, y, c),
        sub_with_borrow(x, y, c) if scalar(root) => s_subb_u32(x, y, scc(c)),
        sub_with_borrow(x, y, c) => v_subb_co_u32(x, y, c),
        add(x, zext(c @ I1)) | sub(x, sext(c @ I1)) if !scalar(root) => v_addc_co_u32(0, x, c),
        sub(x, zext(c @ I1)) | add(x, sext(c @ I1)) if !scalar(root) => v_subb_co_u32(x, 0, c),
    }
}

/// A carry out is the second result of the instruction that makes the sum.
#[select]
fn carry_out_of_sum(root: I1) -> I1 {
    match root {
        scc(uadd_overflows(x, y)) if scalar(root) => s_add_u32_scc(x, y),
        scc(usub_overflows(x, y)) if scalar(root) => s_sub_u32_scc(x, y),
        scc(carry_out(x, y, c)) if scalar(root) => s_addc_u32_scc(x, y, scc(c)),
        scc(borrow_out(x, y, c)) if scalar(root) => s_subb_u32_scc(x, y, scc(c)),
        uadd_overflows(x, y) if scalar(root) => s_cselect_b64(true, false, s_add_u32_scc(x, y)),
        usub_overflows(x, y) if scalar(root) => s_cselect_b64(true, false, s_sub_u32_scc(x, y)),
        carry_out(x, y, c) if scalar(root) => {
            s_cselect_b64(true, false, s_addc_u32_scc(x, y, scc(c)))
        }
        borrow_out(x, y, c) if scalar(root) => {
            s_cselect_b64(true, false, s_subb_u32_scc(x, y, scc(c)))
        }
        uadd_overflows(x, y) if !scalar(root) => v_add_co_u32_carry(x, y),
        usub_overflows(x, y) if !scalar(root) => v_sub_co_u32_carry(x, y),
        carry_out(x, y, c) if !scalar(root) => v_addc_co_u32_carry(x, y, c),
        borrow_out(x, y, c) if !scalar(root) => v_subb_co_u32_carry(x, y, c),
    }
}

/// Products of 24-bit factors run at full rate. A constant gets no `low24`, which would fold to its low
/// bytes and so make a literal of an inline constant such as -1.
#[select(when = !scalar(root) && !is_constant(x) && fits(x, 24) && fits(y, 24), each(
    fits = [fits_unsigned, fits_signed],
    high_half = [umul_high, smul_high],
    product = [v_mul_u32_u24, v_mul_i32_i24],
    high_product = [v_mul_hi_u32_u24, v_mul_hi_i32_i24],
    product_plus = [v_mad_u32_u24, v_mad_i32_i24],
))]
fn multiply_24_bits(root: I32) -> I32 {
    match root {
        mul(x, y) if is_constant(y) => product(low24(x), y),
        mul(x, y) if !is_constant(y) => product(low24(x), low24(y)),
        high_half(x, y) if is_constant(y) => high_product(low24(x), y),
        high_half(x, y) if !is_constant(y) => high_product(low24(x), low24(y)),
        add(mul(x, y), z) if is_constant(y) => product_plus(low24(x), y, z),
        add(mul(x, y), z) if !is_constant(y) => product_plus(low24(x), low24(y), z),
    }
}

/// The 24-bit multiplies ignore the top byte of each operand, so an op that only extends into that
/// byte can be skipped.
#[select]
fn low_24_bits(root: I32) -> I32 {
    match root {
        low24(x) => x,
        low24(low(ashr(shl(x, n @ Const), n) | lshr(shl(x, n @ Const), n))) if n <= 40 => low(x),
        low24(and(x, m @ Const)) if (m << 8) == -256 => x,
        low24(ashr(shl(x, n @ Const), n) | lshr(shl(x, n @ Const), n)) if n <= 8 => x,
    }
}

/// The 24-bit intrinsics are those instructions.
#[select]
fn multiply_24_bit_intrinsics(root: I32) -> I32 {
    match root {
        mul_u24(x, y) => v_mul_u32_u24(x, y),
        mul_i24(x, y) => v_mul_i32_i24(x, y),
        mulhi_u24(x, y) => v_mul_hi_u32_u24(x, y),
        mulhi_i24(x, y) => v_mul_hi_i32_i24(x, y),
        add(mul_u24(x, y), z) => v_mad_u32_u24(x, y, z),
        add(mul_i24(x, y), z) => v_mad_i32_i24(x, y, z),
    }
}

/// A full multiply is slow enough that two shifts and a sum beat it.
#[combine(alternative, when = !scalar(root))]
fn multiply_by_shifts(root: I32) -> I32 {
    match root {
        mul(x, c @ Const) if c.count_ones() == 2 => {
            add(shl(x, const { c.log2() }), shl(x, const { c.trailing_zeros() }))
        }
        mul(x, c @ Const) if (c + (c & -c)).is_power_of_two() => {
            sub(shl(x, const { (c + (c & -c)).log2() }), shl(x, const { c.trailing_zeros() }))
        }
        mul(x, c @ Const) if (-c).is_power_of_two() => sub(0, shl(x, const { (-c).log2() })),
    }
}

/// `(x + c) * y` is `x * y + c * y`. Neighbouring indices then share the product `x * y`, and
/// `c * y` is uniform.
#[combine(alternative, when = !scalar(x) && scalar(y) && !one_use(x))]
fn product_of_neighbour(root: I32) -> I32 {
    match root {
        mul(add(x, c @ Const), y) => add(mul(x, y), mul(y, c)),
        add(mul(add(x, c @ Const), y), z) => add(add(mul(x, y), z), mul(y, c)),
    }
}

/// Three-operand forms save an instruction.
#[select(when = !scalar(root))]
fn fused_sums(root: I32) -> I32 {
    match root {
        add(add(x, y), z) => v_add3_u32(x, y, z),
        add(shl(x, n), z) => v_lshl_add_u32(x, n, z),
        add(xor(x, y), z) => v_xad_u32(x, y, z),
        shl(add(x, y) | or(x, y, [Disjoint]), n) => v_add_lshl_u32(x, y, n),
        add(or(x, y, [Disjoint]), z) | or(add(x, y), z, [Disjoint]) => v_add3_u32(x, y, z),
        shl(or(x, c @ Const), n @ Const) => v_lshl_or_b32(x, n, const { c << n }),
        add(ctpop(x), y) => v_bcnt_u32_b32(x, y),
        add(mul(x, y), z) => reuse(v_mad_u64_u32(x, y, reuse(z))),
        add(select(icmp(Ugt, x, y), sub(x, y), sub(y, x)), z) => v_sad_u32(x, y, z),
        sub(umax(x, y), umin(x, y)) => v_sad_u32(x, y, 0),
        add(sub(umax(x, y), umin(x, y)), z) => v_sad_u32(x, y, z),
    }
}

/// The scalar unit can shift by a little as it adds.
#[select(when = scalar(root), each(
    n = [1, 2, 3, 4],
    shift_and_add = [s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32],
))]
fn scalar_shifted_sums(root: I32) -> I32 {
    match root {
        add(shl(x, n), y) => shift_and_add(x, y),
    }
}

/// Two extremes in one instruction. With constant bounds in order, a clamp is a median.
#[select(when = !scalar(root), each(
    min = [umin, smin], max = [umax, smax], at_most = [ule, sle],
    min3 = [v_min3_u32, v_min3_i32], max3 = [v_max3_u32, v_max3_i32], med3 = [v_med3_u32, v_med3_i32],
    min_max = [v_minmax_u32, v_minmax_i32], max_min = [v_maxmin_u32, v_maxmin_i32],
))]
fn three_way_extremes(root: I32) -> I32 {
    match root {
        min(min(x, y), z) => min3(x, y, z),
        max(max(x, y), z) => max3(x, y, z),
        min(max(x, a @ Const), b @ Const) | max(min(x, b @ Const), a @ Const) if a.at_most(b) => {
            med3(x, a, b)
        }
        max(min(x, y), min(max(x, y), z)) => med3(x, y, z),
        max(min(x, y), z) => min_max(x, y, z),
        min(max(x, y), z) => max_min(x, y, z),
    }
}

/// Only the scalar unit has an absolute value.
#[select(first)]
fn absolute_value(root: I32) -> I32 {
    match root {
        abs(x, _) if scalar(root) => s_abs_i32(x),
        abs(x, _) => v_max_i32(x, sub(0, x)),
    }
}

/// The `clamp` modifier saturates.
#[select(predicates = [HasAlu16], each(
    op = [uadd_sat, usub_sat, sadd_sat, ssub_sat],
    clamped = [v_add_u32_clamp, v_sub_u32_clamp, v_add_i32_clamp, v_sub_i32_clamp],
))]
fn saturating_sums(root: I32) -> I32 {
    match root {
        op(x, y) => clamped(x, y),
    }
}

/// A shift by 8 or more drops the byte that a 24-bit product ignores. Mined for one amount.
#[select(when = !scalar(root) && n >= 8 && n <= 23)]
fn shifted_difference(root: I32) -> I32 {
    match root {
        sub(x, shl(y, n @ Const)) => v_mad_i32_i24(y, const { root.bits(-1) << n }, x),
    }
}

/// The second correction of a quotient can look at the remainder from before the first. Mined.
#[select]
fn reduced_comparison(root: I1) -> I1 {
    match root {
        icmp(Uge, umin(sub(x @ I32, y), x), y) if nonnegative(y) => icmp(Ule, add(y, y), x),
    }
}
