//! Integer sums and products.

use crate::prelude::*;

/// Zero and one change nothing, or leave nothing.
#[combine]
fn arithmetic_identities<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, 0) | sub(x, 0) | mul(x, 1) | udiv(x, 1) | sdiv(x, 1) => x,
        mul(_, 0) | urem(_, 1) | srem(_, 1) => 0,
        sub(x, x) => 0,
        sub(add(x, y), y) | add(sub(x, y), y) => x,
    }
}

/// Constants that are applied in turn can be applied at once.
#[combine(cleanup)]
fn merge_constants<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(add(x, a @ Const), b @ Const) => add(x, const { a + b }),
        sub(x, c @ Const) => add(x, const { -c }),
    }
}

/// A power of two is a shift.
#[combine(cleanup)]
fn powers_of_two<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, c @ Const, [f @ ..]) if c.is_power_of_two() && !c.sign() => {
            shl(x, const { c.log2() }, [f])
        }
        udiv(x, c @ Const, [f @ ..]) if c.is_power_of_two() => lshr(x, const { c.log2() }, [f]),
        urem(x, c @ Const) if c.is_power_of_two() => and(x, const { c - 1 }),
    }
}
