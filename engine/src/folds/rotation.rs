//! Rotations that are spelled at another width, and funnel shifts that need less than they are given.

use super::forms::*;

/// Whether `mask` keeps just the amounts at the width of `x`, which is a power of two.
fn keeps_amounts(mask: Bits, x: Matched<'_>) -> Bits {
    mask.zext(u128::BITS).equals(x.width() - 1) & x.width().is_power_of_two()
}

/// A narrow value is rotated in a wider type, as C does it.
#[combine(predicates = [WritesIr], each(near = [shl, lshr], far = [lshr, shl], rotate = [fshl, fshr]))]
fn promoted_rotation<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(or(near(zext::<U>(x @ T), n), far(zext(x), sub(w @ Const, n))))
            if w == root.width() =>
        {
            rotate(x, x, trunc(n))
        }
        trunc(or(near(zext::<U>(x @ T), and(n, m @ Const)), far(zext(x), and(neg(n), m))))
            if keeps_amounts(m, root) =>
        {
            rotate(x, x, trunc(n))
        }
    }
}

/// The amount is worked out in another type.
#[combine(predicates = [WritesIr], each(near = [shl, lshr], far = [lshr, shl], rotate = [fshl, fshr]))]
fn rotation_by_cast_amount<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        or(near(x, zext(and(n @ U, m @ Const))), far(x, zext(and(neg(n), m))))
            if keeps_amounts(m, root) =>
        {
            rotate(x, x, zext(n))
        }
        or(near(x, z @ zext(and(n @ U, m @ Const))), far(x, and(neg(z), k @ Const)))
            if keeps_amounts(m, root) && keeps_amounts(k, root) =>
        {
            rotate(x, x, zext(n))
        }
        if_equal(n, 0, x, or(near(x, zext(n @ U)), far(x, zext(sub(w @ Const, n)))))
            if w.zext(u128::BITS) == root.width() =>
        {
            rotate(x, x, zext(n))
        }
        rotate(x, y, zext(and(n @ U, m @ Const))) if keeps_amounts(m, root) => {
            rotate(x, y, zext(n))
        }
        rotate(x, y, trunc(and(n @ U, m @ Const))) if keeps_amounts(m, root) => {
            rotate(x, y, trunc(n))
        }
    }
}

/// An amount that is a multiple of the width, or an operand of which only zeros arrive.
#[combine(predicates = [WritesIr])]
fn idle_funnel<T: Int>(root: V<T>) -> V<T> {
    match root {
        fshl(x, _, n) | fshr(_, x, n)
            if root.width().is_power_of_two() && (unsigned_max(n) & (root.width() - 1)) == 0 =>
        {
            x
        }
        fshl(x, y, n @ Const)
            if n < root.width() && (unsigned_max(y) >> (-n + root.width())) == 0 =>
        {
            shl(x, n)
        }
        fshl(x, y, n @ Const) if n != 0 && n < root.width() && (unsigned_max(x) << n) == 0 => {
            lshr(y, const { -n + root.width() })
        }
    }
}
