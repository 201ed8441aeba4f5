//! Bitwise logic.

use super::forms::*;

/// Logic with a value itself, or with bits that it is known to have.
#[combine]
fn logic_identities<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(x, x) | or(x, x) | xor(x, 0) => x,
        xor(x, x) => 0,
        and(x, c @ Const) if (known_zeros(x) | c) == -1 => x,
        or(x, c @ Const) if (c & !known_ones(x)) == 0 => x,
    }
}

/// Constants that are applied in turn can be applied at once.
#[combine(cleanup)]
fn merge_masks<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(and(x, a @ Const), b @ Const) => and(x, const { a & b }),
        or(or(x, a @ Const), b @ Const) => or(x, const { a | b }),
        xor(xor(x, a @ Const), b @ Const) => xor(x, const { a ^ b }),
    }
}

/// Two comparisons' answers are opposite if their predicates are.
#[combine]
fn inverted_comparison<T: AnyType>(root: I1) -> I1 {
    match root {
        not(c @ icmp(p @ Const, x @ T, y)) if one_use(c) => icmp(const { p.inverse() }, x, y),
    }
}

/// A complement moves into operands that take it for nothing.
#[combine(predicates = [WritesIr], each(op = [and, or, umin, umax, smin, smax], dual = [or, and, umax, umin, smax, smin]))]
fn de_morgan<T: Int>(root: V<T>) -> V<T> {
    match root {
        not(op(x, y)) if inverts_freely(x) && inverts_freely(y) => dual(not(x), not(y)),
        not(op(not(x), y)) => dual(x, not(y)),
        op(not(x), not(y)) => not(dual(x, y)),
    }
}

/// So it does through other ops.
#[combine(predicates = [WritesIr])]
fn sink_complement<T: Int>(root: V<T>) -> V<T> {
    match root {
        not(add(x, y)) if inverts_freely(x) => sub(not(x), y),
        not(sub(x, y)) if inverts_freely(x) => add(not(x), y),
        not(xor(x, y)) if inverts_freely(x) => xor(not(x), y),
        not(ashr(x, y)) if inverts_freely(x) => ashr(not(x), y),
        not(lshr(c @ Const, y)) if !c.sign() => ashr(const { !c }, y),
        not(select(c, x, y)) if inverts_freely(x) && inverts_freely(y) => select(c, not(x), not(y)),
        not(sext(b @ I1)) if inverts_freely(b) => sext(not(b)),
        xor(zext(b @ I1), 1) if inverts_freely(b) => zext(not(b)),
        sub(not(x), not(y)) => sub(y, x),
        sub(-1, x) => not(x),
    }
}

/// A constant mask goes inside, to meet another.
#[combine(predicates = [WritesIr])]
fn masks<T: Int>(root: V<T>) -> V<T> {
    match root {
        xor(x, y) if no_common_bits(x, y) => or(x, y, [Disjoint]),
        xor(or(x, a @ Const), b @ Const) if a == b => and(x, const { !a }),
        xor(xor(or(x, a @ Const), y), b @ Const) if a == b => xor(and(x, const { !a }), y),
        and(xor(x, a @ Const), b @ Const) if (b & !a) == 0 && a != -1 && inverts_freely(x) => {
            and(not(x), b)
        }
        or(and(x, a @ Const), or(and(x, b @ Const), y)) => or(and(x, const { a | b }), y),
        or(and(or(x, y), a @ Const), and(x, b @ Const)) if (unsigned_max(y) & !a) == 0 => {
            and(or(x, y), const { a | b })
        }
        or(and(s @ add(x, y), a @ Const), and(x, b @ Const))
            if a == !b && b.is_low_mask() && (unsigned_max(y) & b) == 0 =>
        {
            s
        }
        xor(add(x, a @ Const), b @ Const) if b == least(root) => add(x, const { a + b }),
        and(neg(x), 1) => and(x, 1),
        and(x, neg(x)) if power_of_two_or_zero(x) => x,
        and(x, add(x, -1)) if power_of_two_or_zero(x) => 0,
        or(x, sext(b @ I1)) => select(b, -1, x),
        xor(sext(b @ I1), c @ Const) if c != -1 => select(b, const { !c }, c),
        or(select(c, x, 0), select(not(c), y, 0)) | or(select(c, x, 0), select(c, 0, y)) => {
            select(c, x, y)
        }
        xor(select(c, x, 0), select(c, 0, y)) | add(select(c, x, 0), select(c, 0, y)) => {
            select(c, x, y)
        }
        or(select(c, x, 0), and(y, not(sext(c)))) => select(c, x, y),
        or(select(c, x, 0), select(d, y, 0)) if excludes(c, d) && completes(c, d) => {
            select(c, x, y)
        }
    }
}

/// What both operands of a bitwise op have had done to them is done once, afterwards.
#[combine(predicates = [WritesIr], each(op = [and, or, xor]))]
fn factor_logic<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(shl(x, z), shl(y, z)) => shl(op(x, y), z),
        op(lshr(x, z), lshr(y, z)) => lshr(op(x, y), z),
        op(ashr(x, z), ashr(y, z)) => ashr(op(x, y), z),
        op(shl(x, z), op(shl(y, z), w)) => op(shl(op(x, y), z), w),
        op(lshr(x, z), op(lshr(y, z), w)) => op(lshr(op(x, y), z), w),
        op(ashr(x, z), op(ashr(y, z), w)) => op(ashr(op(x, y), z), w),
        op(and(x, y), and(x, z)) => and(x, op(y, z)),
        op(bswap(x), bswap(y)) => bswap(op(x, y)),
        op(bitreverse(x), bitreverse(y)) => bitreverse(op(x, y)),
        bswap(op(bswap(x), y)) => op(x, bswap(y)),
        bitreverse(op(bitreverse(x), y)) => op(x, bitreverse(y)),
    }
}

/// So is a cast.
#[combine(predicates = [WritesIr], each(op = [and, or, xor]))]
fn factor_casts<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        op(zext(x @ U), zext(y @ U)) => zext(op(x, y)),
        op(sext(x @ U), sext(y @ U)) => sext(op(x, y)),
        op(trunc(x @ U), trunc(y @ U)) => trunc(op(x, y)),
    }
}

/// Two parts of one value are put together again. Mined.
#[combine(predicates = [WritesIr])]
fn rejoined_parts<T: Int>(root: V<T>) -> V<T> {
    match root {
        or(and(x, a @ Const), xor(and(x, b @ Const), c @ Const)) if b == !a && (c & a) == 0 => {
            xor(x, c)
        }
        xor(ashr(a @ Const, x), lshr(b @ Const, x)) if !b.sign() => ashr(const { b ^ a }, x),
    }
}

/// Masks that are applied to one value on both sides of an `or`.
#[combine(predicates = [WritesIr])]
fn masks_of_one_value<T: Int>(root: V<T>) -> V<T> {
    match root {
        or(and(or(x, y), a @ Const), and(x, b @ Const)) if (a | b) == -1 => or(and(y, a), x),
        or(and(or(x, a @ Const), b @ Const), and(or(x, c @ Const), d @ Const)) => {
            or(and(x, const { b | d }), const { (a & b) | (c & d) })
        }
    }
}

/// A mask that one arm of a choice has had already.
#[combine(predicates = [WritesIr])]
fn mask_in_arm<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(select(_, y, and(x, y)), x) | and(select(_, and(x, y), y), x) => and(x, y),
    }
}
