//! Legalizes bit counts and reversals at other widths than 32 bits. A narrow value is widened to a
//! dword, and a wide one is done half by half.

use super::promotion::grows_to;
use crate::rules::prelude::*;

/// A narrow value is counted as a dword. A bit is set just beyond the value, so that a count of
/// zeros stops at its width.
#[legalize(when = grows_to(root, bits), each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn promote_bit_counts<T: Int>(root: V<T>) -> V<T> {
    match root {
        ctpop(x) => trunc(ctpop(zext::<Wide>(x))),
        ctlz(x, p @ Const) => {
            let stop = const { (!p).zext(bits) << (bits - 1 - x.width()) };
            trunc(ctlz(or(shl(anyext::<Wide>(x), const { bits - x.width() }), stop), true))
        }
        cttz(x, p @ Const) => {
            trunc(cttz(or(anyext::<Wide>(x), const { (!p).zext(bits) << x.width() }), true))
        }
        bswap(x) => trunc(lshr(bswap(anyext::<Wide>(x)), const { bits - x.width() })),
        bitreverse(x) => trunc(lshr(bitreverse(anyext::<Wide>(x)), const { bits - x.width() })),
    }
}

/// The hardware's scan gives all ones for a half that is zero. So an unsigned minimum picks the
/// count of the other half.
#[legalize(first, each(
    count = [ctlz, cttz], near = [high, low], far = [low, high],
    on_scalar = [s_flbit_i32_b64, s_ff1_i32_b64], on_vector = [v_ffbh_u32, v_ffbl_b32],
))]
fn count_zeros_of_pair(root: I64) -> I64 {
    match root {
        count(x, true) if scalar(root) => zext(on_scalar(x)),
        count(x, true) => zext(umin(on_vector(near(x)), or(on_vector(far(x)), 32))),
        count(x, false) if scalar(root) => zext(umin(on_scalar(x), 64)),
        count(x, false) => zext(umin(umin(on_vector(near(x)), or(on_vector(far(x)), 32)), 64)),
    }
}

/// Counts add up, and reversals swap the halves.
#[legalize(first)]
fn bits_of_pair(root: I64) -> I64 {
    match root {
        ctpop(x) if scalar(root) => zext(s_bcnt1_i32_b64(x)),
        ctpop(x) => zext(add(ctpop(low(x)), ctpop(high(x)))),
        bswap(x) => join(bswap(high(x)), bswap(low(x))),
        bitreverse(x) => join(bitreverse(high(x)), bitreverse(low(x))),
    }
}

/// The same for four dwords.
#[legalize]
fn bits_of_quad(root: I128) -> I128 {
    match root {
        ctpop(x) => zext(add(low(ctpop(low64(x))), low(ctpop(high64(x))))),
        ctlz(x, _) => zext(scan(high64(x), ctlz(high64(x), true), ctlz(low64(x), false))),
        cttz(x, _) => zext(scan(low64(x), cttz(low64(x), true), cttz(high64(x), false))),
        bswap(x) => join128(bswap(high64(x)), bswap(low64(x))),
        bitreverse(x) => join128(bitreverse(high64(x)), bitreverse(low64(x))),
    }
}

/// The count in the `near` half, or past it if that is empty.
#[fragment]
fn scan(near: I64, near_count: I64, far_count: I64) -> I32 {
    select(icmp(Eq, near, 0), add(low(far_count), 64), low(near_count))
}
