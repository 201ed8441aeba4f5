//! Legalizes arithmetic that reports overflow or saturates. Overflow becomes a carry or a
//! comparison, and saturation becomes a clamp or a choice of the limit.

use super::promotion::grows_to;
use super::quad::carry_chain;
use crate::rules::prelude::*;

/// A wide sum is a carry chain, whose last carry is the overflow. At other widths, a sum has
/// overflowed if it is below an operand.
#[legalize(first)]
fn unsigned_overflow<T: Int>(root: I1) -> I1 {
    match root {
        uadd_overflows(x, y) => carry_out(high(x), high(y), uadd_overflows(low(x), low(y))),
        usub_overflows(x, y) => borrow_out(high(x), high(y), usub_overflows(low(x), low(y))),
        uadd_overflows(x, y) => carry_chain(x, y, add, uadd_overflows, add_with_carry, carry_out).1,
        usub_overflows(x, y) => {
            carry_chain(x, y, sub, usub_overflows, sub_with_borrow, borrow_out).1
        }
        uadd_overflows(x @ T, y) if x.width() != 32 => icmp(Ult, add(x, y), x),
        usub_overflows(x @ T, y) if x.width() != 32 => icmp(Ult, x, y),
    }
}

/// Without overflow, `x + y` is below `x` exactly if `y` is negative, and the high half of a
/// product is all copies of its sign. Overflow is when that fails.
#[legalize]
fn other_overflow<T: Int>(root: I1) -> I1 {
    match root {
        sadd_overflows(x @ T, y) => xor(icmp(Slt, add(x, y), x), icmp(Slt, y, 0)),
        ssub_overflows(x @ T, y) => xor(icmp(Slt, sub(x, y), x), icmp(Sgt, y, 0)),
        umul_overflows(x @ T, y) => icmp(Ne, umul_high(x, y), 0),
        smul_overflows(x @ T, y) => {
            icmp(Ne, smul_high(x, y), ashr(mul(x, y), const { x.width() - 1 }))
        }
    }
}

/// A narrow sum fits in a dword, and is clamped there. Otherwise overflow picks the limit.
#[legalize(first)]
fn saturating_arithmetic<T: Int>(root: V<T>) -> V<T> {
    match root {
        uadd_sat(x, y) if grows_to(root, 32) => {
            trunc(umin(add(zext::<I32>(x), zext(y)), const { x.bits(-1) }))
        }
        usub_sat(x, y) if grows_to(root, 32) => trunc(usub_sat(zext::<I32>(x), zext(y))),
        sadd_sat(x, y) if grows_to(root, 32) => {
            trunc(clamped(add(sext(x), sext(y)), const { greatest(x) }))
        }
        ssub_sat(x, y) if grows_to(root, 32) => {
            trunc(clamped(sub(sext(x), sext(y)), const { greatest(x) }))
        }
        uadd_sat(x, y) => select(uadd_overflows(x, y), -1, add(x, y)),
        usub_sat(x, y) => select(usub_overflows(x, y), 0, sub(x, y)),
        sadd_sat(x, y) => select(
            sadd_overflows(x, y),
            limit(x, const { x.width() - 1 }, const { greatest(x) }),
            add(x, y),
        ),
        ssub_sat(x, y) => select(
            ssub_overflows(x, y),
            limit(x, const { x.width() - 1 }, const { greatest(x) }),
            sub(x, y),
        ),
        ushl_sat(x, n) => select(icmp(Eq, lshr(shl(x, n), n), x), shl(x, n), -1),
        sshl_sat(x, n) => {
            let limit = limit(x, const { x.width() - 1 }, const { greatest(x) });
            select(icmp(Eq, ashr(shl(x, n), n), x), shl(x, n), limit)
        }
    }
}

/// The greatest signed value as wide as `x`.
pub(super) fn greatest(x: Matched) -> Bits {
    !Bits::sign_mask(x.width())
}

/// `x` within the signed range that ends at `greatest`.
#[fragment]
pub(super) fn clamped(x: I32, greatest: I32) -> I32 {
    smin(smax(x, xor(greatest, -1)), greatest)
}

/// The signed limit on the side of `x`.
#[fragment]
fn limit<T: Int>(x: T, sign_bit: T, greatest: T) -> T {
    xor(ashr(x, sign_bit), greatest)
}

/// A product with a power of two overflows if the shift loses bits.
#[combine(alternative, when = c.is_power_of_two() && !c.sign())]
fn overflow_of_shift<T: Int>(root: I1) -> I1 {
    match root {
        umul_overflows(x @ T, c @ Const) => icmp(Ugt, x, const { x.bits(-1) >> c.log2() }),
        smul_overflows(x @ T, c @ Const) => {
            icmp(Ne, ashr(shl(x, const { c.log2() }), const { c.log2() }), x)
        }
    }
}
