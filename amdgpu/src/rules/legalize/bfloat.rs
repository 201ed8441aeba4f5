//! Rounds floats to `bfloat`s with integer arithmetic, for the chips that have no instruction for it.

use crate::rules::prelude::*;

/// The nearest `bfloat` in the high half. Adding just under half of its last place carries into it
/// unless there is a tie, and then the last bit itself decides.
#[fragment]
fn rounded_high(x: F32) -> I32 {
    let word = bitcast::<I32>(x);
    select(fcmp(Uno, x, x), or(word, 0x40_0000), add(add(ubfe(word, 16, 1), word), 0x7fff))
}

#[legalize]
fn round_to_bfloat(root: I16) -> I16 {
    match root {
        float_to_bfloat(x) => trunc(lshr(rounded_high(x), 16)),
    }
}

/// A `bfloat` that goes on into the high half of a word is there already.
#[legalize]
fn bfloat_in_high_half(root: I32) -> I32 {
    match root {
        shl(zext(float_to_bfloat(x)), 16) => and(rounded_high(x), -0x1_0000),
        pack(float_to_bfloat(x), float_to_bfloat(y)) => {
            v_perm_b32(rounded_high(y), rounded_high(x), 0x0706_0302)
        }
    }
}
