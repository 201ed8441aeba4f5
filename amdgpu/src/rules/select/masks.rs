//! Selects the ops on `i1`, which is held as a lane mask: logic, `select`, and conversions to and
//! from integers.
//!
//! The `b64` instructions stand for their `b32` forms in waves of 32.

use crate::rules::prelude::*;

/// Arithmetic on one bit is logic.
#[select]
fn mask_logic(root: I1) -> I1 {
    match root {
        and(x, y) | mul(x, y) | umin(x, y) | smax(x, y) => s_and_b64(x, y),
        or(x, y) | umax(x, y) | smin(x, y) => s_or_b64(x, y),
        xor(x, y) | add(x, y) | sub(x, y) | icmp(Ne, x, y) => s_xor_b64(x, y),
        icmp(Eq, x, y) | xor(xor(x, y), true) | xor(xor(x, true), y) => s_xnor_b64(x, y),
        and(x, xor(y, true)) | icmp(Ugt | Slt, x, y) => s_andn2_b64(x, y),
        or(x, xor(y, true)) | icmp(Uge | Sle, x, y) => s_orn2_b64(x, y),
        xor(and(x, y) | select(x, y, false), true) => s_nand_b64(x, y),
        xor(or(x, y) | select(x, true, y), true) => s_nor_b64(x, y),
    }
}

/// A `select` of truth values differs from `and` and `or` only in poison. Registers hold none, so
/// it becomes logic on lane masks.
#[select]
fn mask_choices(root: I1) -> I1 {
    match root {
        select(c, x, false) => s_and_b64(c, x),
        select(c, true, y) => s_or_b64(c, y),
        select(c, false, y) | select(xor(c, true), y, false) | select(y, xor(c, true), false) => {
            s_andn2_b64(y, c)
        }
        select(c, x, true) | select(xor(c, true), true, x) | select(x, true, xor(c, true)) => {
            s_orn2_b64(x, c)
        }
        select(c, x, y) if !scalar(c) => s_or_b64(s_and_b64(c, x), s_andn2_b64(y, c)),
        select(c, x, y) if scalar(c) => s_cselect_b64(x, y, scc(c)),
        and(x, c) | select(x, c, false) if scalar(c) => s_cselect_b64(x, false, scc(c)),
        or(x, c) | select(x, true, c) if scalar(c) => s_cselect_b64(true, x, scc(c)),
    }
}

/// Any uniform mask can set `scc`.
#[select]
fn condition_code(root: I1) -> I1 {
    match root {
        scc(c) => scc_from_mask(c),
        scc(trunc(x @ I32)) if scalar(root) => s_bitcmp1_b32(x, 0),
    }
}

/// A choice of one register, or of two on the scalar unit.
#[select(first, when = root.width() > 1)]
fn choices<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(c, x, y) if root.size() <= 32 && scalar(root) => s_cselect_b32(x, y, scc(c)),
        select(c, x, y) if root.size() <= 32 => v_cndmask_b32(y, x, c),
        select(c, x, y) if root.size() <= 64 && scalar(root) => s_cselect_b64(x, y, scc(c)),
    }
}

/// Wider choices go half by half.
#[legalize]
fn wide_choices<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, x, y) if root.width() > 32 && root.width() <= 64 => {
            let (x, y) = (anyext(x), anyext(y));
            trunc(join(select(c, low(x), low(y)), select(c, high(x), high(y))))
        }
        select(c, x, y) if root.width() > 64 => {
            let (x, y) = (anyext(x), anyext(y));
            trunc(join128(select(c, low64(x), low64(y)), select(c, high64(x), high64(y))))
        }
    }
}

/// Doubles are chosen as integers.
#[legalize]
fn double_choices(root: F64) -> F64 {
    match root {
        select(c, x, y) => {
            let (x, y) = (bitcast(x), bitcast(y));
            bitcast(join(select(c, low(x), low(y)), select(c, high(x), high(y))))
        }
    }
}

/// A truth value becomes an integer through a choice.
#[select(first)]
fn integer_from_mask(root: I32) -> I32 {
    match root {
        zext(c @ I1) if scalar(root) => s_cselect_b32(1, 0, scc(c)),
        zext(c @ I1) => v_cndmask_b32(0, 1, c),
        sext(c @ I1) if scalar(root) => s_cselect_b32(-1, 0, scc(c)),
        sext(c @ I1) => v_cndmask_b32(0, -1, c),
    }
}

/// An `i1` is one bit of a mask and has no upper bits to leave as they are, so an any-extension
/// needs a real extension.
#[legalize]
fn careless_mask_extension<T: Int>(root: V<T>) -> V<T> {
    match root {
        anyext(c @ I1) => zext(c),
    }
}

/// An integer becomes a truth value through a comparison of its lowest bit.
#[select(first)]
fn mask_from_integer<T: Int>(root: I1) -> I1 {
    match root {
        trunc(x @ T) if scalar(root) => s_cselect_b64(true, false, s_bitcmp1_b32(reuse(x), 0)),
        trunc(x @ I32) => v_cmp_ne_u32(and(x, 1), 0),
        trunc(x @ T) => v_cmp_ne_u32(v_and_b32(reuse(x), 1), 0),
    }
}

/// A test of an extended truth value is that value.
#[combine]
fn test_of_extended_mask<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Ne, zext::<T>(c @ I1) | sext::<T>(c @ I1), 0)
        | icmp(Eq, zext::<T>(c @ I1), 1)
        | icmp(Eq, sext::<T>(c @ I1), -1) => c,
        icmp(Eq, zext::<T>(c @ I1) | sext::<T>(c @ I1), 0)
        | icmp(Ne, zext::<T>(c @ I1), 1)
        | icmp(Ne, sext::<T>(c @ I1), -1) => xor(c, true),
    }
}

/// A truth value that is only a bit of an integer need not visit a mask.
#[combine(alternative)]
fn bit_without_mask<T: Int>(root: I32) -> I32 {
    match root {
        zext(trunc::<I1>(x @ T)) if x.width() <= 32 => and(anyext(x), 1),
        sext(trunc::<I1>(x @ T)) if x.width() <= 32 => sbfe(anyext(x), 0, 1),
    }
}
