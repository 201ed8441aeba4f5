//! Legalizes 128-bit integers, which the code calls quads, as two 64-bit halves or four dwords. It
//! also has the 64-bit ops that selection does not cover, such as the high half of a product.

use super::integer_division::with_sign;
use crate::rules::prelude::*;

#[fragment]
fn dwords(x: I128) -> [I32; 4] {
    [low(low64(x)), high(low64(x)), low(high64(x)), high(high64(x))]
}

/// The dwords of a sum or difference, and the carry out of it.
#[fragment]
pub(super) fn carry_chain(
    x: I128,
    y: I128,
    first: fn(I32, I32) -> I32,
    first_carry: fn(I32, I32) -> I1,
    next: fn(I32, I32, I1) -> I32,
    next_carry: fn(I32, I32, I1) -> I1,
) -> (I128, I1) {
    let ([x0, x1, x2, x3], [y0, y1, y2, y3]) = (dwords(x), dwords(y));
    let c1 = first_carry(x0, y0);
    let c2 = next_carry(x1, y1, c1);
    let c3 = next_carry(x2, y2, c2);
    let halves = (join(first(x0, y0), next(x1, y1, c1)), join(next(x2, y2, c2), next(x3, y3, c3)));
    (join128(halves.0, halves.1), next_carry(x3, y3, c3))
}

/// Sums are one carry chain. Products are long multiplication.
#[legalize]
fn quad_arithmetic(root: I128) -> I128 {
    match root {
        add(x, y) => carry_chain(x, y, add, uadd_overflows, add_with_carry, carry_out).0,
        sub(x, y) => carry_chain(x, y, sub, usub_overflows, sub_with_borrow, borrow_out).0,
        mul(x, y) => {
            let (a, b) = (low64(x), low64(y));
            join128(mul(a, b), add(add(umul_high(a, b), mul(a, high64(y))), mul(high64(x), b)))
        }
    }
}

/// Logic works on each half alone.
#[legalize(each(op = [and, or, xor]))]
fn quad_logic(root: I128) -> I128 {
    match root {
        op(x, y) => join128(op(low64(x), low64(y)), op(high64(x), high64(y))),
    }
}

/// Extremes are a comparison and a choice.
#[legalize(each(op = [umin, umax, smin, smax], Wins = [Ult, Ugt, Slt, Sgt]))]
fn quad_extremes(root: I128) -> I128 {
    match root {
        op(x, y) => select(icmp(Wins, x, y), x, y),
    }
}

/// A shift by less than 64 is a funnel shift and a plain one. By more, it moves a half.
#[legalize]
fn quad_shifts(root: I128) -> I128 {
    match root {
        shl(x, n) => {
            let (is_short, n) = split_amount(n);
            let moved = shl(low64(x), n);
            join128(
                select(is_short, moved, 0),
                select(is_short, fshl(high64(x), low64(x), n), moved),
            )
        }
        lshr(x, n) => {
            let (is_short, n) = split_amount(n);
            let moved = lshr(high64(x), n);
            join128(
                select(is_short, fshr(high64(x), low64(x), n), moved),
                select(is_short, moved, 0),
            )
        }
        ashr(x, n) => {
            let (is_short, n) = split_amount(n);
            let (moved, sign) = (ashr(high64(x), n), ashr(high64(x), 63));
            join128(
                select(is_short, fshr(high64(x), low64(x), n), moved),
                select(is_short, moved, sign),
            )
        }
    }
}

#[fragment]
fn split_amount(n: I128) -> (I1, I64) {
    (icmp(Ult, low(low64(n)), 64), and(low64(n), 63))
}

/// The high half is made from the low one.
#[legalize(when = x.width() <= 64)]
fn extend_to_quad<T: Int>(root: I128) -> I128 {
    match root {
        zext(x @ T) => join128(zext(x), 0),
        sext(x @ T) => join128(sext(x), ashr(sext(x), 63)),
    }
}

/// The high halves decide unless they are equal. The low ones have no sign.
#[legalize(first)]
fn quad_comparisons(root: I1) -> I1 {
    match root {
        icmp(Eq, x, y) => and(icmp(Eq, low64(x), low64(y)), icmp(Eq, high64(x), high64(y))),
        icmp(Ne, x, y) => or(icmp(Ne, low64(x), low64(y)), icmp(Ne, high64(x), high64(y))),
        icmp(Slt, x, 0) => icmp(Slt, high64(x), 0),
        icmp(p @ Const, x, y) => {
            let (a, b) = (high64(x), high64(y));
            select(icmp(Eq, a, b), icmp(const { p | 8 }, low64(x), low64(y)), icmp(p, a, b))
        }
    }
}

/// Long multiplication, in which no partial sum overflows.
#[legalize(when = root.width() == bits, each(
    Wide = [I64, I128], bits = [64, 128], bottom = [low, low64], top = [high, high64],
))]
fn high_half_of_wide_product<T: Int>(root: V<T>) -> V<T> {
    match root {
        umul_high(x, y) => {
            let (x, y) = (anyext(x), anyext(y));
            let (x0, x1, y0, y1) =
                (zext::<Wide>(bottom(x)), zext(top(x)), zext(bottom(y)), zext(top(y)));
            let first = add(mul(x1, y0), zext(umul_high(bottom(x), bottom(y))));
            let second = add(mul(x0, y1), zext(bottom(first)));
            trunc(add(add(mul(x1, y1), zext(top(first))), zext(top(second))))
        }
    }
}

/// Read as unsigned, a negative factor is `2^width` too large. So the signed high product is the
/// unsigned one, less the other factor for each negative one.
#[legalize(when = root.width() == 64 || root.width() == 128)]
fn wide_signed_operations<T: Int>(root: V<T>) -> V<T> {
    match root {
        smul_high(x, y) => {
            let top = const { x.width() - 1 };
            sub(sub(umul_high(x, y), and(ashr(x, top), y)), and(ashr(y, top), x))
        }
        abs(x, _) => with_sign(x, ashr(x, const { x.width() - 1 })),
    }
}
