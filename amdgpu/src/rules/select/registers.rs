//! Selects the ops that need no arithmetic: `freeze`, bit casts, truncation, and the parts of
//! register tuples only rename registers. Extensions, which fill the bits above a narrow value, are
//! here too.

use crate::rules::prelude::*;

/// Machine code has no poison, so a frozen value is just its registers.
#[select]
fn same_registers<T: AnyType, U: AnyType>(root: V<T>) -> V<T> {
    match root {
        bitcast(x @ U) | reshape(x @ U) => reuse(x),
        freeze(x) | scalar_if_uniform(x) => reuse(x),
    }
}

/// Truncation and any-extension leave the registers as they are.
#[select]
fn resize_in_place<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(x @ U) | anyext(x @ U) if root.width() > 1 && x.width() > 1 => reuse(x),
    }
}

/// The halves of a pair, and the dwords of a tuple, are subregisters.
#[select]
fn dword_of_registers(root: I32) -> I32 {
    match root {
        low(x) => reuse(x),
        high(x) => subregister(x, 1),
        extractelement(x, index @ Const::<I32>) => subregister(x, index),
        tuple2(a, b) => sequence2(a, b),
        tuple3(a, b, c) => sequence3(a, b, c),
        tuple4(a, b, c, d) => sequence4(a, b, c, d),
    }
}

/// A pair is two dwords, or half of four.
#[select]
fn pair_of_registers(root: I64) -> I64 {
    match root {
        join(a, b) => sequence2(a, b),
        low64(x) => reuse(x),
        high64(x) => subregister(x, 2),
    }
}

/// Four dwords are two pairs.
#[select]
fn quad_of_registers(root: I128) -> I128 {
    match root {
        join128(a, b) => sequence2(a, b),
    }
}

/// Extension to a dword clears or fills the bits above the value.
#[legalize]
fn extend_to_dword<T: Int>(root: I32) -> I32 {
    match root {
        zext(x @ T) if x.width() > 1 => and(anyext(x), const { (1u64 << x.width()) - 1 }),
        sext(x @ T) if x.width() > 1 => sbfe(anyext(x), 0, const { x.width() }),
    }
}

/// Extension to less than a dword goes through one.
#[legalize(each(extend = [zext, sext]))]
fn extend_within_dword<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        extend(x @ U) if root.width() < 32 => reuse(extend::<I32>(x)),
    }
}

/// Extension of a dword or less to a pair makes the high half from the low one.
#[legalize]
fn extend_to_pair<T: Int>(root: I64) -> I64 {
    match root {
        zext(x @ T) if x.width() <= 32 => join(zext(x), 0),
        sext(x @ T) if x.width() <= 32 => join(sext(x), ashr(sext(x), 31)),
    }
}
