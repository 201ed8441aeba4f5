//! Shifts.

use crate::prelude::*;

/// Two shifts the same way are one, while the amounts add up to less than the width.
#[combine(cleanup, each(shift = [shl, lshr, ashr]))]
fn merge_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        shift(x, 0) => x,
        shift(shift(x, a @ Const), b @ Const)
            if a <= root.width() - 1 && b <= -a + (root.width() - 1) =>
        {
            shift(x, const { a + b })
        }
    }
}
