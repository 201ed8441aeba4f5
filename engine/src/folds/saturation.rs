//! Saturating arithmetic, and the tests for overflow that spell it.

use super::forms::*;

/// Saturation that never happens, always does, or can be done once.
#[combine(predicates = [WritesIr])]
fn saturating_identities<T: Int>(root: V<T>) -> V<T> {
    match root {
        uadd_sat(x, y) if adds_unsigned(x, y) => add(x, y, [Nuw]),
        sadd_sat(x, y) if adds_signed(x, y) => add(x, y, [Nsw]),
        usub_sat(x, y)
            if greatest_unsigned(y) <= least_unsigned(x) || known_ule(y, x) && never_undef(y) =>
        {
            sub(x, y, [Nuw])
        }
        usub_sat(x, y) if known_ule(x, y) => 0,
        uadd_sat(x, y)
            if least_unsigned(x).uadd_overflows(least_unsigned(y)) || least_unsigned(y) == -1 =>
        {
            -1
        }
        ssub_sat(x, x) => 0,
        ssub_sat(_, Undef) | ssub_sat(Undef, _) => 0,
        ssub_sat(x, c @ Const) if c != least(root) => sadd_sat(x, const { -c }),
        uadd_sat(uadd_sat(x, a), b) if is_constant(a) && is_constant(b) => {
            uadd_sat(x, uadd_sat(a, b))
        }
        usub_sat(usub_sat(x, a), b) if is_constant(a) && is_constant(b) => {
            usub_sat(x, uadd_sat(a, b))
        }
        sadd_sat(sadd_sat(x, a @ Const), b @ Const) if !(a ^ b).sign() && !a.sadd_overflows(b) => {
            sadd_sat(x, const { a + b })
        }
    }
}

/// A difference that stops at zero.
#[combine(predicates = [WritesIr])]
fn saturating_difference<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(umax(x, y), y) | sub(x, umin(x, y)) => usub_sat(x, y),
        add(umax(x, a @ Const), b @ Const) if a == -b => usub_sat(x, a),
        select(icmp(Ugt | Uge, x, y), sub(x, y), 0)
        | select(icmp(Ult | Ule, x, y), 0, sub(x, y)) => usub_sat(x, y),
        select(icmp(Ugt, x, a @ Const), add(x, b @ Const), 0) if a == -b || (a == !b && b != 0) => {
            usub_sat(x, const { -b })
        }
        if_equal(x, 0, 0, add(x, -1)) => usub_sat(x, 1),
        add(usub_sat(x, y), y) => umax(x, y),
        sub(x, usub_sat(x, y)) => umin(x, y),
    }
}

/// A sum that stops at the greatest value.
#[combine(predicates = [WritesIr])]
fn saturating_sum<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Ult, add(x, y), x) | icmp(Ult | Ule, not(x), y), -1, add(x, y)) => {
            uadd_sat(x, y)
        }
        select(icmp(Uge, add(x, y), x) | icmp(Ugt | Uge, not(x), y), add(x, y), -1) => {
            uadd_sat(x, y)
        }
        select(icmp(Ult | Ule, x, y), -1, add(n @ not(x), y))
        | select(icmp(Ugt | Uge, x, y), add(n @ not(x), y), -1) => uadd_sat(n, y),
        select(icmp(Ugt, x, a @ Const), -1, add(x, b @ Const))
            if a == !b || (a == !b - 1 && b != -1) =>
        {
            uadd_sat(x, b)
        }
        select(icmp(Ult, x, a @ Const), add(x, b @ Const), -1)
            if a == !b || (a == -b && b != 0) =>
        {
            uadd_sat(x, b)
        }
        if_equal(x, -1, -1, add(x, 1)) => uadd_sat(x, 1),
        add(umin(x, not(y)), y) => uadd_sat(x, y),
        add(umin(x, a @ Const), b @ Const) if a == !b => uadd_sat(x, b),
    }
}

/// A saturating op whose range is one value.
#[combine(predicates = [WritesIr])]
fn always_saturated<T: Int>(root: V<T>) -> V<T> {
    match root {
        sadd_sat(_, _) | ssub_sat(_, _) if least_signed(root) == greatest_signed(root) => {
            const { least_signed(root) }
        }
    }
}
