//! Selects 32-bit shifts and funnel shifts. The rules also recognize the shifts and masks that
//! extract a bit field or build a run of ones, which take one instruction.

use crate::rules::prelude::*;

/// The hardware reads five bits of the amount, so a mask that keeps those is not needed.
#[select(first, each(
    op = [shl, lshr, ashr],
    on_scalar = [s_lshl_b32, s_lshr_b32, s_ashr_i32],
    on_vector = [v_lshlrev_b32, v_lshrrev_b32, v_ashrrev_i32],
))]
fn shifts(root: I32) -> I32 {
    match root {
        op(x, and(n, m @ Const)) if (m & 31) == 31 && scalar(root) => on_scalar(x, n),
        op(x, and(n, m @ Const)) if (m & 31) == 31 => on_vector(n, x),
        op(x, n) if scalar(root) => on_scalar(x, n),
        op(x, n) => on_vector(n, x),
    }
}

/// `v_alignbit_b32` is a funnel shift to the right.
#[select(first)]
fn funnel_shifts(root: I32) -> I32 {
    match root {
        fshr(x, y, n) if scalar(root) => reuse(s_lshr_b64(sequence2(y, x), and(n, 31))),
        fshl(x, y, n) if scalar(root) => subregister(s_lshl_b64(sequence2(y, x), and(n, 31)), 1),
        fshr(x, y, and(n, m @ Const)) if (m & 31) == 31 => v_alignbit_b32(x, y, n),
        fshr(x, y, n) => v_alignbit_b32(x, y, n),
        fshl(x, y, n @ Const) if (n & 31) != 0 => v_alignbit_b32(x, y, const { -n & 31 }),
        fshl(x, x, n) => v_alignbit_b32(x, x, sub(0, n)),
        fshl(x, y, n) => v_alignbit_b32(lshr(x, 1), v_alignbit_b32(x, y, 1), xor(n, -1)),
        or(shl(x, a @ Const), lshr(y, b @ Const))
            if a + b == 32 && b != 0 && b < 32 && !scalar(root) =>
        {
            v_alignbit_b32(x, y, b)
        }
    }
}

/// So is the low half of a short shift of a pair.
#[combine(alternative, when = !scalar(root) && fits_unsigned(n, 5))]
fn low_half_of_short_shift(root: I32) -> I32 {
    match root {
        low(lshr(x, n) | ashr(x, n)) => fshr(high(x), low(x), low(n)),
    }
}

/// Shifts and masks that pick out a field.
#[combine(alternative)]
fn fields_from_shifts(root: I32) -> I32 {
    match root {
        and(lshr(x, n), m @ Const) if m.is_low_mask() && m != -1 => {
            ubfe(x, n, const { m.count_ones() })
        }
        and(ashr(x, n @ Const), m @ Const)
            if m.is_low_mask() && n < 32 && m.count_ones() + n < 32 =>
        {
            ubfe(x, n, const { m.count_ones() })
        }
        lshr(and(x, m @ Const), n @ Const) if (m >> n).is_low_mask() && !m.sign() && n < 32 => {
            ubfe(x, n, const { (m >> n).count_ones() })
        }
        lshr(shl(x, a @ Const), b @ Const) if a <= b && b != 0 && b < 32 => {
            ubfe(x, const { b - a }, const { -b + 32 })
        }
        ashr(shl(x, a @ Const), b @ Const) if a <= b && b != 0 && b < 32 => {
            sbfe(x, const { b - a }, const { -b + 32 })
        }
        and(x, add(shl(1, n), -1)) | and(x, xor(shl(-1, n), -1)) if !scalar(root) => ubfe(x, 0, n),
    }
}

/// The scalar form takes the offset and the width in one operand.
#[select(first, each(op = [ubfe, sbfe], on_scalar = [s_bfe_u32, s_bfe_i32], on_vector = [v_bfe_u32, v_bfe_i32]))]
fn bit_fields(root: I32) -> I32 {
    match root {
        op(x, offset @ Const, width @ Const) if scalar(root) => {
            on_scalar(x, const { ((width & 31) << 16) | (offset & 31) })
        }
        op(x, offset, width) => on_vector(x, offset, width),
    }
}

/// A run of ones.
#[select(first)]
fn bit_masks(root: I32) -> I32 {
    match root {
        add(shl(1, n), -1) | xor(shl(-1, n), -1) if scalar(root) => s_bfm_b32(n, 0),
        add(shl(1, n), -1) | xor(shl(-1, n), -1) => v_bfm_b32(n, 0),
        shl(add(shl(1, n), -1), offset) if scalar(root) => s_bfm_b32(n, offset),
        shl(add(shl(1, n), -1), offset) => v_bfm_b32(n, offset),
    }
}

/// The low bits of one value go under a field of another, as in the index of a tile. Once they are at
/// the top of a register, one funnel shift joins and scales the two. Mined for one set of constants.
#[select(when = !scalar(root) && n != 0 && n <= 8 && s <= 4 && k == n.low_mask())]
fn joined_fields(root: I32) -> I32 {
    match root {
        shl(or(and(shl(x, n @ Const), m @ Const), and(y, k @ Const)), s @ Const) => and(
            v_alignbit_b32(x, shl(y, const { -n + 32 }), const { -(n + s) + 32 }),
            const { (m | k) << s },
        ),
    }
}
