//! Rules that `eggfold mine` found in 9 expressions, and proved.
//!
//! Together they save 3 of 5 instructions, weighted by cost.

use eggfold::prelude::*;

/// Saves 2 instructions in 1 function. In `@magnitude`:
///
/// ```text
/// trunc(abs(sext(x), true))
/// => abs(x, false)
/// ```
#[combine]
fn trunc_of_abs_sext_to_abs<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(abs(sext::<U>(x @ T), true)) => abs(x, false),
    }
}

/// Saves 1 instruction in 1 function. In `@high_half`:
///
/// ```text
/// lshr(umax(x, 11), 4)
/// => lshr(x, 4)
/// ```
#[combine]
fn lshr_of_umax_to_lshr<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(umax(x, a @ Const), b @ Const) if (a >> b) == 0 => lshr(x, b),
    }
}
