//! Selects the ops that see other lanes: ballots, reads and writes of one lane, and permutations. A
//! DPP move is folded into the instruction that uses it where the encoding allows.

use crate::rules::prelude::*;

/// A mask is already one bit for each lane.
#[select]
fn ballots<T: Int>(root: V<T>) -> V<T> {
    match root {
        ballot(c) => active_mask(c),
    }
}

/// One lane's dword.
#[select(first, when = root.width() > 1 && root.size() <= 32)]
fn single_lanes<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        readfirstlane(x) | readlane(x, _) if scalar(x) => reuse(x),
        readfirstlane(x) => v_readfirstlane_b32(x),
        dpp_move(old, x, fields) => v_mov_dpp(old, x, fields),
        readlane(x, lane) => v_readlane_b32(x, lane),
        writelane(x, lane, old) => v_writelane_b32(x, lane, old),
    }
}

/// A pair goes half by half.
#[legalize(when = root.size() == 64)]
fn single_lanes_of_pairs<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        readfirstlane(x) => {
            bitcast(join(readfirstlane(low(bitcast(x))), readfirstlane(high(bitcast(x)))))
        }
        readlane(x, lane) => {
            bitcast(join(readlane(low(bitcast(x)), lane), readlane(high(bitcast(x)), lane)))
        }
        writelane(x, lane, old) => {
            let (x, old) = (bitcast(x), bitcast(old));
            bitcast(join(writelane(low(x), lane, low(old)), writelane(high(x), lane, high(old))))
        }
        dpp_move(old, x, fields @ Const) => {
            let (x, old) = (bitcast(x), bitcast(old));
            bitcast(join(dpp_move(low(old), low(x), fields), dpp_move(high(old), high(x), fields)))
        }
    }
}

/// An integer of an odd width moves as a pair.
#[legalize(when = root.width() > 32 && root.width() < 64)]
fn dpp_of_odd_width<T: Int>(root: V<T>) -> V<T> {
    match root {
        dpp_move(old, x, fields @ Const) => trunc(dpp_move(zext::<I64>(old), zext(x), fields)),
    }
}

/// A truth value goes through a dword.
#[legalize]
fn single_lanes_of_masks(root: I1) -> I1 {
    match root {
        readfirstlane(x) => trunc(readfirstlane(zext::<I32>(x))),
        readlane(x, lane) => trunc(readlane(zext::<I32>(x), lane)),
        dpp_move(old, x, fields @ Const) => trunc(dpp_move(zext::<I32>(old), zext(x), fields)),
    }
}

/// Lane counts, and permutations through the LDS crossbar.
#[select]
fn counts_and_permutations(root: I32) -> I32 {
    match root {
        mbcnt_lo(mask, base) => v_mbcnt_lo_u32_b32(mask, base),
        mbcnt_hi(mask, base) => v_mbcnt_hi_u32_b32(mask, base),
        ds_bpermute(a, x) => ds_bpermute_b32(local_address(a), x),
        ds_permute(a, x) => ds_permute_b32(local_address(a), x),
    }
}

/// Whether DPP fields write every lane, with zero where there is no source.
fn writes_every_lane(fields: Bits) -> Bits {
    fields.extract(16, 9).equals(-1)
}

/// The first source of a 32-bit encoding can come from another lane.
#[select(predicates = [HasDpp], when = writes_every_lane(fields), each(
    op = [add, and, or, xor, umin, umax, smin, smax],
    folded = [v_add_u32_dpp, v_and_b32_dpp, v_or_b32_dpp, v_xor_b32_dpp, v_min_u32_dpp, v_max_u32_dpp, v_min_i32_dpp, v_max_i32_dpp],
))]
fn fold_dpp_move(root: I32) -> I32 {
    match root {
        op(dpp_move(_, x, fields @ Const), y) => folded(x, y, fields),
    }
}

/// The same for floats.
#[select(predicates = [HasDpp], when = writes_every_lane(fields), each(op = [fadd, fmul], folded = [v_add_f32_dpp, v_mul_f32_dpp]))]
fn fold_float_dpp_move(root: F32) -> F32 {
    match root {
        op(dpp_move(_, x, fields @ Const), y) => folded(x, y, fields),
        op(bitcast(dpp_move(_, x @ I32, fields @ Const)), y) => folded(bitcast(x), y, fields),
    }
}

/// Permutations in fixed patterns.
#[select]
fn fixed_permutations(root: I32) -> I32 {
    match root {
        ds_swizzle(x, pattern) => ds_swizzle_b32(x, pattern),
        permute_rows(old, x, selectors, fields) => v_permlane_rows(old, x, selectors, fields),
        permlane64(x) => v_permlane64_b32(x),
    }
}

/// Two registers exchange rows.
#[select]
fn row_swaps(root: I64) -> I64 {
    match root {
        swap_rows(x, y, lanes) => v_permlane_swap(x, y, lanes),
    }
}
