//! Folds of `select` that hold with or without `npo`.

use std::ops::{Add, Mul, Shl, Shr};

use super::forms::*;

/// What the condition says of the arms.
#[combine(predicates = [WritesIr])]
fn conditional_arms<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(not(c), x, y, [f @ ..]) => select(c, y, x, [f]),
        select(Undef, x, _) => x,
        select(_, x, Undef) | select(_, Undef, x) if never_poison(x) => x,
        select(c, x, y) if stands_in_if(c, x, y) => y,
        select(c, x, y) if stands_in_unless(c, y, x) => x,
        select(c, select(d, x, _), z) if implies(c, d) => select(c, x, z),
        select(c, select(d, _, y), z) if excludes(c, d) => select(c, y, z),
        select(c, z, select(d, x, _)) if completes(c, d) => select(c, z, x),
        select(c, z, select(d, _, y)) if subsumes(c, d) => select(c, z, y),
        select(c, x, select(d, x, y)) if implies(c, d) && poison_implies(d, c) => select(d, x, y),
        select(c, select(d, x, y), y) if implies(d, c) && poison_implies(d, c) => select(d, x, y),
        select(c, select(d, x, y), y) => select(and_then(c, d), x, y),
        select(c, x, select(d, x, y)) => select(or_else(c, d), x, y),
        select(c, select(d, x, y), select(d, y, x)) => select(xor(c, d), y, x),
        select(c, select(d, x, y), select(d, x, z)) if poison_implies(c, d) => {
            select(d, x, select(c, y, z))
        }
        select(c, select(d, x, y), select(d, z, y)) if poison_implies(c, d) => {
            select(d, select(c, x, z), y)
        }
        select(or(c, d @ icmp(_, x, y)) | or_else(c, d @ icmp(_, x, y)), x, y) => {
            select(c, x, select(d, x, y))
        }
        select(and(c, d @ icmp(_, x, y)) | and_then(c, d @ icmp(_, x, y)), x, y) => {
            select(c, select(d, x, y), y)
        }
        select(both(c, d), x, select(d, y, z)) if never_undef(d) && poison_implies(d, c) => {
            select(d, select(c, x, y), z)
        }
    }
}

/// A choice between truth values.
#[combine(predicates = [WritesIr])]
fn boolean_select(root: I1) -> I1 {
    match root {
        select(c, true, false) => c,
        select(c, false, true) => not(c),
        select(c, x, y) if implies(c, x) && !is_constant(x) => or_else(c, y),
        select(c, x, y) if excludes(c, x) && !is_constant(x) => select(c, false, y),
        select(c, x, y) if completes(c, y) && !is_constant(y) => select(c, x, true),
        select(c, x, y) if subsumes(c, y) && !is_constant(y) => and_then(c, x),
        select(c, false, x) if inverts_freely(c) => and_then(not(c), x),
        select(c, x, true) if inverts_freely(c) => or_else(not(c), x),
    }
}

/// An op on a choice between constants is a choice between its results.
#[combine(each(op = [add, sub, mul, and, or, xor, shl, lshr, ashr, umin, umax, smin, smax]))]
fn op_into_select<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(select(c, x, y), z) if is_constant(x) && is_constant(y) && is_constant(z) => {
            select(c, op(x, z), op(y, z))
        }
        op(z, select(c, x, y)) if is_constant(x) && is_constant(y) && is_constant(z) => {
            select(c, op(z, x), op(z, y))
        }
        op(select(c, x, y), select(c, z, w)) => select(c, op(x, z), op(y, w)),
        select(c, op(x, y), op(x, z)) => op(x, select(c, y, z)),
        select(c, op(y, x), op(z, x)) => op(select(c, y, z), x),
    }
}

/// So is a division, where neither arm can trap.
#[combine(each(op = [udiv, sdiv, urem, srem]))]
fn division_into_select<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(select(c, x @ Const, y @ Const), z @ Const) if z.sgt(0) => select(c, op(x, z), op(y, z)),
        op(z @ Const, select(c, x @ Const, y @ Const)) if (x + 1) > 1 && (y + 1) > 1 => {
            select(c, op(z, x), op(z, y))
        }
    }
}

/// So is a cast.
#[combine(each(cast = [zext, sext, trunc]))]
fn cast_into_select<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        cast(select(c, x @ U, y)) if is_constant(x) && is_constant(y) => {
            select(c, cast(x), cast(y))
        }
        select(c, cast(x @ U), cast(y @ U)) => cast(select(c, x, y)),
    }
}

/// An arm knows its condition.
#[combine(predicates = [WritesIr], each(extend = [zext, sext], set = [1, -1]))]
fn extended_condition<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, extend(c), y) => select(c, set, y),
        select(c, x, extend(c)) => select(c, x, 0),
        select(c, extend(not(c)), y) => select(c, 0, y),
        select(c, x, extend(not(c))) => select(c, x, set),
    }
}

/// In the arm where an operand is known to be the identity, the op does nothing.
#[combine(predicates = [WritesIr], each(op = [add, sub, or, xor, shl, lshr, ashr, mul, and], identity = [0, 0, 0, 0, 0, 0, 0, 1, -1]))]
fn identity_in_arm<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c @ icmp(Eq, x, k @ Const), op(y, x), z) if k == identity => select(c, y, z),
        select(c @ icmp(Ne, x, k @ Const), z, op(y, x)) if k == identity => select(c, z, y),
    }
}

/// An op needs no special case that it gets right anyway, once it has lost its flags.
#[combine(predicates = [WritesIr], each(op = [add, mul, shl, lshr, ashr], apply = [add, mul, shl, shr, ashr], is_total = [true, true, false, false, false]))]
fn needless_special_case<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_equal(x, a @ Const, b @ Const, op(x, k @ Const))
            if a.apply(k) == b && (is_total || k < root.width()) =>
        {
            op(x, k)
        }
    }
}

/// Zero absorbs any value but poison, so a `freeze` does the work of the test and the choice.
#[combine(predicates = [WritesIr], each(op = [mul, and, umin]))]
fn absorbing_zero<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_equal(x, 0, 0, op(x, y)) => op(x, freeze(y)),
    }
}

/// A choice by one bit moves that bit.
#[combine(predicates = [WritesIr])]
fn select_by_bit<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_equal(b @ T, 0, 0, c @ Const) if c.is_power_of_two() && unsigned_max(b) == c => b,
        if_equal(b @ T, 0, c @ Const, 0) if c.is_power_of_two() && unsigned_max(b) == c => {
            xor(b, c)
        }
        if_equal(b @ T, 0, 0, c @ Const)
            if let m = unsigned_max(b)
                && c.is_power_of_two()
                && m.is_power_of_two()
                && m < c =>
        {
            shl(b, const { c.log2() - m.log2() })
        }
        if_equal(b @ T, 0, 0, c @ Const)
            if let m = unsigned_max(b)
                && c.is_power_of_two()
                && m.is_power_of_two()
                && m > c =>
        {
            lshr(b, const { m.log2() - c.log2() })
        }
        if_equal(b @ T, 0, y, or(y, c @ Const)) if c.is_power_of_two() && unsigned_max(b) == c => {
            or(y, b)
        }
        if_equal(b @ T, 0, y, xor(y, c @ Const)) if c.is_power_of_two() && unsigned_max(b) == c => {
            xor(y, b)
        }
        if_equal(and(x, m @ Const), 0, or(x, m) | xor(x, m), x) if m.is_power_of_two() => or(x, m),
        if_equal(and(x, m @ Const), 0, x, xor(x, m)) if m.is_power_of_two() => and(x, const { !m }),
        if_equal(and(x, m @ Const), 0, x, or(x, m)) if m.is_power_of_two() => x,
        if_equal(and(x, m @ Const), 0, x, r @ and(x, n @ Const)) if n == !m => r,
        if_equal(and(x, m @ Const), 0, and(x, n @ Const), x) if n == !m => x,
        if_negative(x, x, xor(x, m @ Const) | or(x, m @ Const)) if m == least(root) => or(x, m),
        if_negative(x, xor(x, m @ Const), x) if m == least(root) => and(x, const { !m }),
        if_negative(x, ashr(x, y), lshr(x, y)) => ashr(x, y),
    }
}

/// A choice that is spelled with `and` and `or` reads its condition twice.
#[combine(predicates = [WritesIr])]
fn spelled_choice(root: I1) -> I1 {
    match root {
        or_else(and_then(a, c), and_then(b, not(c)))
        | or_else(and_then(b, not(c)), and_then(a, c)) => select(freeze(c), a, b),
    }
}
