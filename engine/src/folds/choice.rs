//! `select` and `freeze`.

use crate::prelude::*;

/// A choice that is already made.
#[combine]
fn settled_choice<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(true, x, _) | select(false, _, x) | select(_, x, x) => x,
        select(_, x, Poison) | select(_, Poison, x) => x,
        freeze(x) if never_poison(x) && never_undef(x) => x,
    }
}
