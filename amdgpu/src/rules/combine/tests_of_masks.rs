//! Combines on the logic of conditions, which make it cheaper to compute them and to narrow `exec` by them.

use crate::rules::prelude::*;

/// `exec` can be narrowed by one comparison after another, which makes their conjunction free.
#[combine(when = one_use(a) && one_use(b) && one_use(any))]
fn neither_comparison<T: Int, U: Int>(root: I1) -> I1 {
    match root {
        xor(any @ or(a @ icmp(p @ Const, x @ T, y), b @ icmp(q @ Const, z @ U, w)), true) => {
            and(icmp(const { p.inverse() }, x, y), icmp(const { q.inverse() }, z, w))
        }
        xor(
            any @ select(a @ icmp(p @ Const, x @ T, y), true, b @ icmp(q @ Const, z @ U, w)),
            true,
        ) => select(icmp(const { p.inverse() }, x, y), icmp(const { q.inverse() }, z, w), false),
    }
}

/// Front ends that have no `not` compare with a truth value.
#[combine]
fn compared_with_truth(root: I1) -> I1 {
    match root {
        icmp(Ne, c @ I1, true) | icmp(Eq, c @ I1, false) => not(c),
        icmp(Eq, c @ I1, true) | icmp(Ne, c @ I1, false) => c,
    }
}

/// A value that is not negative and below a bound is below it as an unsigned one.
#[combine(when = !bound.sign() && one_use(low) && one_use(high))]
fn within_bounds(root: I1) -> I1 {
    match root {
        and(
            low @ (icmp(Sge, x @ I32, 0) | icmp(Sgt, x @ I32, -1)),
            high @ icmp(Slt, x, bound @ Const),
        ) => icmp(Ult, x, bound),
    }
}

/// A product with a truth value is a choice.
#[combine(alternative)]
fn product_with_truth(root: I32) -> I32 {
    match root {
        mul(zext(c @ I1), x) => select(c, x, 0),
    }
}
