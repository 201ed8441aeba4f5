//! Arithmetic on extended truth values, and masks that are made from them.

use super::forms::*;

/// An op on an extended truth value and a constant has two results.
#[combine(predicates = [WritesIr])]
fn two_valued<T: Int>(root: V<T>) -> V<T> {
    match root {
        xor(zext(b @ I1), c @ Const) => select(b, const { c ^ 1 }, c),
        zext(not(b @ I1)) if !inverts_freely(b) => select(b, 0, 1),
        add(t @ zext(b @ I1), t) => select(b, 2, 0),
        add(sext(b @ I1), k) if is_constant(k) && never_undef(k) => select(b, add(k, -1), k),
        mul(sext(b @ I1), k) if is_constant(k) => select(b, neg(k), 0),
        shl(zext(b @ I1), k) if is_constant(k) => select(b, shl(1, k), 0),
        lshr(c @ Const, zext(b @ I1)) => select(b, const { c >> 1 }, c),
        ashr(c @ Const, zext(b @ I1)) => select(b, const { c.ashr(1) }, c),
        lshr(add(x, y), 1) if fits_unsigned(x, 1) && fits_unsigned(y, 1) => and(x, y),
    }
}

/// With two of them it has four, of which the carries of a sum keep two.
#[combine(predicates = [WritesIr], each(first = [zext, sext], second = [sext, sext], one = [1, -1], other = [-1, -1]))]
fn four_valued<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(add(first(a @ I1), second(b @ I1)), c @ Const) => select(
            a,
            select(b, lshr(add(one, other), c), lshr(one, c)),
            select(b, lshr(other, c), 0),
        ),
        ashr(add(first(a @ I1), second(b @ I1)), c @ Const) => select(
            a,
            select(b, ashr(add(one, other), c), ashr(one, c)),
            select(b, ashr(other, c), 0),
        ),
        and(add(first(a @ I1), second(b @ I1)), c @ Const) => {
            select(a, select(b, and(add(one, other), c), and(one, c)), select(b, and(other, c), 0))
        }
    }
}

/// A mask of all ones or none chooses.
#[combine(predicates = [WritesIr])]
fn mask_as_choice<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        and(select(c, 0, -1), y) => select(c, 0, y),
        and(not(ashr(x, n @ Const)), y) if n == root.width() - 1 => select(icmp(Slt, x, 0), 0, y),
        and(sext(ashr(x @ U, n @ Const)), y) if n == x.width() - 1 => select(icmp(Slt, x, 0), y, 0),
        and(sext(not(ashr(x @ U, n @ Const))), y) if n == x.width() - 1 => {
            select(icmp(Slt, x, 0), 0, y)
        }
    }
}

/// So it does in lanes of its own, if none of those spans two of the lanes that it is applied to.
#[combine(predicates = [WritesIr])]
fn reshaped_mask_as_choice<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        or(
            and(reshape(m @ sext::<U>(c @ I1)), x),
            and(reshape(not(m) | sext::<U>(not(c))) | not(reshape(m)), y),
        ) if root.width() % m.width() == 0 => reshape(select(c, reshape::<U>(x), reshape::<U>(y))),
    }
}
