//! Bit counts and reversals.

use super::forms::*;

/// A reversal undoes itself, and changes no count of set bits.
#[combine(predicates = [WritesIr])]
fn reversals<T: Int>(root: V<T>) -> V<T> {
    match root {
        bswap(bswap(x)) | bitreverse(bitreverse(x)) => x,
        ctpop(bswap(x) | bitreverse(x) | fshl(x, x, _) | fshr(x, x, _)) => ctpop(x),
        ctlz(bitreverse(x), z) => cttz(x, z),
        cttz(bitreverse(x), z) => ctlz(x, z),
        bswap(shl(bswap(x), c @ Const)) if (c & 7) == 0 => lshr(x, c),
        bswap(lshr(bswap(x), c @ Const)) if (c & 7) == 0 => shl(x, c),
        lshr(bswap(x), c @ Const) | bswap(shl(x, c @ Const)) if c == root.width() - 8 => {
            and(x, 255)
        }
        and(bswap(x), 255) => lshr(x, const { root.width() - 8 }),
    }
}

/// Counts of values that have a known form.
#[combine(predicates = [WritesIr])]
fn counts<T: Int>(root: V<T>) -> V<T> {
    match root {
        ctpop(x) if unsigned_max(x).is_power_of_two() => lshr(x, const { unsigned_max(x).log2() }),
        cttz(neg(x) | abs(x, _), z) => cttz(x, z),
        ctpop(and(not(x), add(x, -1))) => cttz(x, false),
        sub(w @ Const, ctpop(not(x))) if w == root.width() => ctpop(x),
        if_equal(x, 0, w @ Const, cttz(x, _)) if w == root.width() => cttz(x, false),
        if_equal(x, 0, w @ Const, ctlz(x, _)) if w == root.width() => ctlz(x, false),
    }
}

/// A count at its limit says what the value is.
#[combine(predicates = [WritesIr], when = p.is_equality())]
fn compared_counts<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, ctpop(x @ T), 0) => icmp(p, x, 0),
        icmp(p @ Const, ctpop(x @ T), c @ Const) if c == x.width() => icmp(p, x, -1),
        icmp(p @ Const, ctlz(x @ T, _) | cttz(x @ T, _), c @ Const) if c == x.width() => {
            icmp(p, x, 0)
        }
        icmp(p @ Const, bswap(x @ T), y) if is_constant(y) => icmp(p, x, bswap(y)),
        icmp(p @ Const, bswap(x @ T), bswap(y))
        | icmp(p @ Const, bitreverse(x @ T), bitreverse(y)) => icmp(p, x, y),
    }
}

/// The parity of a count follows `xor`. Mined.
#[combine(predicates = [WritesIr])]
fn parity<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(xor(ctpop(x), ctpop(y)), 1) => and(ctpop(xor(x, y)), 1),
    }
}

/// Counts of a complement and of a single bit from the other end, and reversals of one byte.
#[combine(predicates = [WritesIr])]
fn related_counts<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(ctpop(not(x)), 1) if root.width() % 2 == 0 => and(ctpop(x), 1),
        xor(ctlz(and(x, neg(x)), true), c @ Const) if c == root.width() - 1 && c.is_low_mask() => {
            cttz(x, true)
        }
        bswap(lshr(x, n @ Const)) if n == root.width() - 8 => and(x, const { !n.low_mask() }),
        bswap(and(x, 255)) => shl(x, const { root.width() - 8 }),
    }
}

/// Two reversals of bytes around a cast leave a shift, and one above an extension can be narrow.
#[combine(predicates = [WritesIr])]
fn reversal_across_cast<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        bswap(trunc(bswap(x @ U))) => trunc(lshr(x, const { x.width() - root.width() })),
        lshr(bswap(zext(x @ U)), n @ Const) if n == root.width() - x.width() => zext(bswap(x)),
    }
}
