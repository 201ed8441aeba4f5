//! Casts of casts.

use crate::prelude::*;

/// Two integer casts are one, or none.
#[combine(cleanup, each(extend = [zext, sext]))]
fn merge_casts<T: Int, U: Int, W: Int>(root: V<T>) -> V<T> {
    match root {
        extend(extend::<U>(x @ W)) => extend(x),
        trunc(extend::<U>(x @ W)) if x.width() <= root.width() => extend(x),
        trunc(extend::<U>(x @ W)) if x.width() > root.width() => trunc(x),
    }
}

/// Two bitcasts are one, or none.
#[combine(cleanup)]
fn merge_bitcasts<T: AnyType, U: AnyType, W: AnyType>(root: V<T>) -> V<T> {
    match root {
        bitcast(bitcast::<U>(x @ W)) => bitcast(x),
    }
}
