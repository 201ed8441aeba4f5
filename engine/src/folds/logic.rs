//! Bitwise logic.

use crate::prelude::*;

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
