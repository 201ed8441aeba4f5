//! Ops that change only bits which their user does not read, where that takes more than known bits.

use super::forms::*;

/// An extreme that moves a value only within the bits that are dropped. Mined.
#[combine(predicates = [WritesIr])]
fn unread_extreme<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(umax(x, a @ Const), b @ Const) if (a >> b) == 0 => lshr(x, b),
        ashr(umax(x, a @ Const), b @ Const) if (a >> b) == 0 => ashr(x, b),
        and(umax(x, a @ Const), b @ Const) if (b & a.low_mask()) == 0 => and(x, b),
        or(umin(x, a @ Const), b @ Const)
            if (b | a).is_low_mask() && a.sign() && b.is_low_mask() =>
        {
            or(x, b)
        }
        and(umin(x, a @ Const), b @ Const) if (!b).is_low_mask() && b <= a => {
            and(x, const { b & a })
        }
    }
}

/// A shifted constant can be shifted back first, if the mask drops what differs. Mined.
#[combine(predicates = [WritesIr])]
fn shifted_constant_under_mask<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(lshr(shl(a @ Const, x), b @ Const), c @ Const)
            if (a & b.low_mask()) == 0 && ((c << b) >> b) == c =>
        {
            and(shl(const { a >> b }, x), c)
        }
        and(shl(lshr(a @ Const, x), b @ Const), c @ Const)
            if ((a << b) >> b) == a && (c & b.low_mask()) == 0 =>
        {
            and(lshr(const { a << b }, x), const { c & !b })
        }
    }
}

/// A shift by a constant goes into another, whose lost bits are set or cut off anyway.
#[combine(predicates = [WritesIr])]
fn shift_under_set_bits<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        or(lshr(shl(a @ Const, x), n @ Const), c @ Const)
            if (a & n.low_mask()) == 0 && ((!c << n) >> n) == !c =>
        {
            or(shl(const { a >> n }, x), c)
        }
        or(shl(lshr(a @ Const, x), n @ Const), c @ Const)
            if ((a << n) >> n) == a && (!c & n.low_mask()) == 0 =>
        {
            or(lshr(const { a << n }, x), c)
        }
        or(shl(ashr(x, a @ Const), n @ Const), c @ Const) if a > n && (!c & n.low_mask()) == 0 => {
            or(ashr(x, const { a - n }), c)
        }
        trunc(lshr(shl(a @ Const, x @ U), n @ Const))
            if (a & n.low_mask()) == 0 && n <= x.width() - root.width() =>
        {
            trunc(shl(const { a >> n }, x))
        }
        and(sub(a @ Const, x), m @ Const)
            if (!m).is_low_mask() && (a & m) == 0 && (unsigned_max(x) & !m) == 0 =>
        {
            neg(x)
        }
    }
}
