//! Selects 16-bit integer instructions, on the chips that have them. They need no extension of
//! their operands, and so compete with promotion to 32 bits.

use crate::rules::prelude::*;

/// One vector instruction.
#[select(when = !scalar(root), each(
    op = [add, sub, mul, umin, umax, smin, smax],
    instruction = [v_add_u16, v_sub_u16, v_mul_lo_u16, v_min_u16, v_max_u16, v_min_i16, v_max_i16],
))]
fn short_arithmetic(root: I16) -> I16 {
    match root {
        op(x, y) => instruction(x, y),
    }
}

/// The amount comes first.
#[select(when = !scalar(root), each(op = [shl, lshr, ashr], reversed = [v_lshlrev_b16, v_lshrrev_b16, v_ashrrev_i16]))]
fn short_shifts(root: I16) -> I16 {
    match root {
        op(x, n) => reversed(n, x),
    }
}

/// The `clamp` modifier saturates, and three operands save an instruction.
#[select(when = !scalar(root))]
fn short_fused_forms(root: I16) -> I16 {
    match root {
        uadd_sat(x, y) => v_add_u16_clamp(x, y),
        usub_sat(x, y) => v_sub_u16_clamp(x, y),
        sadd_sat(x, y) => v_add_i16_clamp(x, y),
        ssub_sat(x, y) => v_sub_i16_clamp(x, y),
        add(mul(x, y), z) => v_mad_u16(x, y, z),
        umin(umin(x, y), z) => v_min3_u16(x, y, z),
        umax(umax(x, y), z) => v_max3_u16(x, y, z),
        smin(smin(x, y), z) => v_min3_i16(x, y, z),
        smax(smax(x, y), z) => v_max3_i16(x, y, z),
    }
}

/// One permutation swaps the two bytes.
#[select]
fn short_byte_swap(root: I16) -> I16 {
    match root {
        bswap(x) => reuse(v_perm_b32(0, reuse(x), 0x0c0c_0001)),
    }
}

/// It also clears the high half, or swaps the bytes of that too.
#[select]
fn byte_swaps_of_halves(root: I32) -> I32 {
    match root {
        zext(bswap(x @ I16)) => v_perm_b32(0, reuse(x), 0x0c0c_0001),
        pack(bswap(x), bswap(y)) => v_perm_b32(0, pack(x, y), 0x0203_0001),
    }
}

/// Where the 32-bit encodings clear the high half of their result, that needs no extension.
#[select(predicates = [ZeroesHighHalf, HasAlu16], when = !scalar(root), each(
    op = [add, sub, mul, umin, umax, smin, smax],
    instruction = [v_add_u16, v_sub_u16, v_mul_lo_u16, v_min_u16, v_max_u16, v_min_i16, v_max_i16],
))]
fn extended_short_arithmetic(root: I32) -> I32 {
    match root {
        zext(op(x, y)) => zero_extended(instruction(x, y)),
    }
}

/// The same for halves.
#[select(predicates = [ZeroesHighHalf, HasAlu16], each(op = [fadd, fsub, fmul], instruction = [v_add_f16, v_sub_f16, v_mul_f16]))]
fn extended_half_arithmetic(root: I32) -> I32 {
    match root {
        zext(bitcast::<I16>(op(x, y))) => zero_extended(reuse::<I16>(instruction(x, y))),
    }
}
