//! Values that meet a test of themselves: in the arm of a `select`, or as an extended truth value.

use super::forms::*;

/// An arm is computed with what its test says. Mined.
#[combine(predicates = [WritesIr])]
fn arm_under_equality<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(t @ icmp(Eq, x, a @ Const), add(x, b @ Const), y) => select(t, const { b + a }, y),
        select(t @ icmp(Ne, x, a @ Const), y, add(x, b @ Const)) => select(t, y, const { b + a }),
        select(t @ icmp(Eq, x, y), sub(x, y), z) => select(t, 0, z),
        select(t @ icmp(Eq, x, y), xor(x, y), y) => select(t, 0, y),
        select(t @ icmp(Eq, x, 1), udiv(y, x), z) => select(t, y, z),
        select(t @ icmp(Ne, x, 1), y, sdiv(z, x)) => select(t, y, z),
        select(t @ icmp(Eq, x, 0), fshr(y, z, x), y) => select(t, z, y),
        select(icmp(Eq, x, 0), ashr(x, _), 1) => umin(x, 1),
        select(icmp(Ne, x, a @ Const), b @ Const, add(x, c @ Const)) if b == c + a => b,
    }
}

/// A value has a known lowest bit where its test holds. Mined.
#[combine(predicates = [WritesIr])]
fn masked_by_own_test<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(zext(icmp(Eq, x, a @ Const)), x) if !a.bit(0) => 0,
        and(zext(t @ icmp(Eq, x, a @ Const)), x) if a.bit(0) => zext(t),
    }
}

/// An operand of an arm is chosen by the same condition.
#[combine(predicates = [WritesIr], each(op = [add, sub, and, or, xor]))]
fn choice_inside_arm<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, op(select(c, x, _), w), z) => select(c, op(x, w), z),
        select(c, z, op(select(c, _, y), w)) => select(c, z, op(y, w)),
    }
}

/// A special case that the op gets right anyway.
#[combine(predicates = [WritesIr])]
fn idle_special_case<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_equal(x, a @ Const, b @ Const, sub(k @ Const, x)) if k - a == b => sub(k, x),
        if_equal(x, y, x, or(x, y)) => or(x, y),
        if_equal(x, 0, Undef, mul(x, y)) => mul(x, freeze(y)),
        select(icmp(Ult, x, a @ Const), 0, lshr(x, n @ Const))
            if n < root.width() && a <= root.bits(1) << n =>
        {
            lshr(x, n)
        }
        select(icmp(Ugt, x, a @ Const), lshr(x, n @ Const), 0)
            if n < root.width() && (a >> n) == 0 =>
        {
            lshr(x, n)
        }
        select(icmp(Ugt, x, 1), -1, neg(x)) => neg(umin(x, 1)),
        select(t @ icmp(Eq, x, 0), and(x, _), z) => select(t, 0, z),
        select(t @ icmp(Eq, x, k), add(x, j), z)
            if is_constant(k) && is_constant(j) && never_undef(k) =>
        {
            select(t, add(k, j), z)
        }
    }
}
