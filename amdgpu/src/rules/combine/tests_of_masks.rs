//! Combines on the logic of conditions, which make it cheaper to narrow `exec` by them.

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
