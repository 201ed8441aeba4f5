//! Selects 64-bit integer ops. The rules offer a 64-bit instruction where there is one, and
//! otherwise 32-bit instructions on the two halves.

use crate::rules::prelude::*;

/// A sum of halves, with the carry between them.
#[select(first, each(
    op = [add, sub],
    s_low = [s_add_u32, s_sub_u32], s_carry = [s_add_u32_scc, s_sub_u32_scc], s_high = [s_addc_u32, s_subb_u32],
    v_low = [v_add_co_u32, v_sub_co_u32], v_carry = [v_add_co_u32_carry, v_sub_co_u32_carry], v_high = [v_addc_co_u32, v_subb_co_u32],
))]
fn wide_sums(root: I64) -> I64 {
    match root {
        op(x, y) if scalar(root) => {
            let (a, b) = (low(x), low(y));
            sequence2(s_low(a, b), s_high(high(x), high(y), s_carry(a, b)))
        }
        op(x, y) => {
            let (a, b) = (low(x), low(y));
            sequence2(v_low(a, b), v_high(high(x), high(y), v_carry(a, b)))
        }
    }
}

/// A sum that is known to fit in a dword, or that leaves the low half alone, needs no carry.
#[combine(alternative, first, each(op = [add, sub]))]
fn wide_sums_without_carry(root: I64) -> I64 {
    match root {
        op(x, y) if fits_unsigned(root, 32) => join(op(low(x), low(y)), 0),
        op(x, y) if known_zeros(y).zext(32) == -1 => join(low(x), op(high(x), high(y))),
    }
}

/// Logic works on each half alone.
#[legalize(each(op = [and, or, xor]))]
fn wide_logic(root: I64) -> I64 {
    match root {
        op(x, y) => join(op(low(x), low(y)), op(high(x), high(y))),
    }
}

/// The scalar unit does 64 bits at once.
#[select(when = scalar(root))]
fn scalar_pairs(root: I64) -> I64 {
    match root {
        and(x, y) => s_and_b64(x, y),
        or(x, y) => s_or_b64(x, y),
        xor(x, y) => s_xor_b64(x, y),
        bitreverse(x) => s_brev_b64(x),
    }
}

/// 64-bit shifts read six bits of the amount. The vector ones are slow.
#[select(first, each(
    op = [shl, lshr, ashr],
    on_scalar = [s_lshl_b64, s_lshr_b64, s_ashr_i64],
    reversed = [v_lshlrev_b64, v_lshrrev_b64, v_ashrrev_i64],
    on_vector = [v_lshl_b64, v_lshr_b64, v_ashr_i64],
))]
fn wide_shifts(root: I64) -> I64 {
    match root {
        op(x, n) if scalar(root) => on_scalar(x, low(n)),
        op(x, n) => reversed(low(n), x),
        op(x, n) => on_vector(x, low(n)),
    }
}

/// A shift by a constant is a 32-bit shift and a funnel shift, or less.
#[combine(alternative, first)]
fn wide_shifts_by_halves(root: I64) -> I64 {
    match root {
        shl(x, n @ Const) if n >= 32 => join(0, shl(low(x), const { n - 32 })),
        lshr(x, n @ Const) if n >= 32 => join(lshr(high(x), const { n - 32 }), 0),
        ashr(x, n @ Const) if n >= 32 => join(ashr(high(x), const { n - 32 }), ashr(high(x), 31)),
        shl(x, n @ Const) if n != 0 && n < 32 && fits_unsigned(x, 32) => {
            join(shl(low(x), const { n }), lshr(low(x), const { -n + 32 }))
        }
        shl(x, n @ Const) if n != 0 && n < 32 && fits_signed(x, 32) => {
            join(shl(low(x), const { n }), ashr(low(x), const { -n + 32 }))
        }
        shl(x, n @ Const) if n < 32 => {
            join(shl(low(x), const { n }), fshl(high(x), low(x), const { n }))
        }
        lshr(x, n @ Const) if n < 32 => {
            join(fshr(high(x), low(x), const { n }), lshr(high(x), const { n }))
        }
        ashr(x, n @ Const) if n < 32 => {
            join(fshr(high(x), low(x), const { n }), ashr(high(x), const { n }))
        }
    }
}

/// A left shift by 32 and then a shorter right shift is how an index is extended and scaled. It
/// needs only the low dword.
#[combine(when = n != 0 && n < 32)]
fn scaled_low_half(root: I64) -> I64 {
    match root {
        ashr(shl(x, 32), n @ Const) => shl(sext(low(x)), const { -n + 32 }),
    }
}

/// Long multiplication. What the known bits make zero folds away.
#[legalize(first)]
fn wide_products(root: I64) -> I64 {
    match root {
        mul(x, y)
            if fits_signed(x, 32) && fits_signed(y, 32) && !(nonnegative(x) && nonnegative(y)) =>
        {
            join(mul(low(x), low(y)), smul_high(low(x), low(y)))
        }
        mul(x, y) => {
            let (a, b) = (low(x), low(y));
            join(mul(a, b), add(add(umul_high(a, b), mul(a, high(y))), mul(high(x), b)))
        }
    }
}

/// One instruction gives both halves of a product of dwords, and adds a pair.
#[select(when = !scalar(root), each(fits = [fits_unsigned, fits_signed], product_plus = [v_mad_u64_u32, v_mad_i64_i32]))]
fn wide_multiply_add(root: I64) -> I64 {
    match root {
        mul(x, y) if fits(x, 32) && fits(y, 32) => product_plus(low(x), low(y), 0),
        add(mul(x, y), z) if fits(x, 32) && fits(y, 32) => product_plus(low(x), low(y), z),
        add(shl(x, n @ Const), z) if fits(x, 32) && n < 31 => {
            product_plus(low(x), const { x.bits(1) << n }, z)
        }
    }
}

/// The cross products of a full multiply go into the high half.
#[select(when = !scalar(root) && !(fits_signed(x, 32) && fits_signed(y, 32)))]
fn wide_multiply_with_cross_products(root: I64) -> I64 {
    match root {
        mul(x, y) => plus_cross_products(v_mad_u64_u32(low(x), low(y), 0), x, y),
        add(mul(x, y), z) => plus_cross_products(v_mad_u64_u32(low(x), low(y), z), x, y),
    }
}

/// The high half of a sign extension is 0 or -1, so its cross product is a mask.
#[select(when = !scalar(root) && fits_signed(y, 32) && fits_unsigned(x, 32) && !nonnegative(y))]
fn wide_multiply_mixed_signs(root: I64) -> I64 {
    match root {
        mul(x, y) => less_if_negative(v_mad_u64_u32(low(x), low(y), 0), x, y),
        add(mul(x, y), z) => less_if_negative(v_mad_u64_u32(low(x), low(y), z), x, y),
    }
}

#[fragment]
fn less_if_negative(partial: I64, x: I64, y: I64) -> I64 {
    join(low(partial), sub(high(partial), and(low(x), high(y))))
}

#[fragment]
fn plus_cross_products(partial: I64, x: I64, y: I64) -> I64 {
    join(low(partial), add(add(high(partial), mul(low(x), high(y))), mul(high(x), low(y))))
}

/// Extremes of pairs are a comparison and a choice.
#[legalize(each(op = [umin, umax, smin, smax], Wins = [Ult, Ugt, Slt, Sgt]))]
fn wide_extremes(root: I64) -> I64 {
    match root {
        op(x, y) => select(icmp(Wins, x, y), x, y),
    }
}

/// CDNA 3 adds pairs in one instruction, which can scale an index too.
#[select(when = !scalar(root))]
fn wide_shifted_sums(root: I64) -> I64 {
    match root {
        add(x, y) => v_lshl_add_u64(x, 0, y),
        add(shl(x, n @ Const), y) if n <= 4 => v_lshl_add_u64(x, const { n }, y),
    }
}

/// So does the scalar unit of gfx12, which multiplies them too.
#[select(when = scalar(root))]
fn scalar_wide_arithmetic(root: I64) -> I64 {
    match root {
        add(x, y) => s_add_nc_u64(x, y),
        sub(x, y) => s_sub_nc_u64(x, y),
        mul(x, y) => s_mul_u64(x, y),
    }
}
