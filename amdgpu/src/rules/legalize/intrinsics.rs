//! Legalizes the target intrinsics that have no instruction of their own. Wave-wide comparisons
//! become ballots, and 64-bit bit fields and 24-bit products become shifts and pairs of 32-bit ops.

use crate::rules::prelude::*;
use crate::target::ops::int_predicate;

/// A comparison of the whole wave is a ballot.
#[legalize]
fn wave_comparisons<T: Int, U: Int, W: Float>(root: V<T>) -> V<T> {
    match root {
        amdgcn_icmp(x @ U, y, p @ Const) if let Some(code) = p.known().and_then(int_predicate) => {
            ballot(icmp(const { code }, x, y))
        }
        amdgcn_fcmp(x @ W, y, p @ Const) if p < 16 => ballot(fcmp(const { p }, x, y)),
    }
}

/// Pairs, from shifts and from the two halves of a product.
#[legalize]
fn wide_intrinsics(root: I64) -> I64 {
    match root {
        ubfe(x, offset, width) => and(lshr(x, amount(offset)), xor(shl(-1, amount(width)), -1)),
        sbfe(x, offset, width) => {
            let spare = amount(sub(0, width));
            select(icmp(Eq, spare, 0), 0, ashr(shl(ashr(x, amount(offset)), spare), spare))
        }
        mul_u24(x, y) => join(mul_u24(x, y), mulhi_u24(x, y)),
        mul_i24(x, y) => join(mul_i24(x, y), mulhi_i24(x, y)),
    }
}

#[fragment]
fn amount(n: I32) -> I64 {
    zext(and(n, 63))
}
