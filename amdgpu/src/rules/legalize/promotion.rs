//! Legalizes integers of other widths than 32, 64 and 128 bits. The rules extend the operands to
//! the next of those widths, do the op there, and truncate the result.

use crate::rules::prelude::*;

/// Whether `x` is narrower than `bits`, and too wide for the next smaller register.
pub(super) fn grows_to(x: Matched, bits: u32) -> bool {
    x.width() != bits && x.width().next_power_of_two().max(32) == bits
}

/// The low bits of a sum or product depend on the operands' low bits alone.
#[legalize(first, when = grows_to(root, bits) && root.width() > 1, each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn promote_arithmetic<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, y) => trunc(add(anyext::<Wide>(x), anyext(y))),
        sub(x, y) => trunc(sub(anyext::<Wide>(x), anyext(y))),
        mul(x, y) if root.width() > 24 || scalar(root) => trunc(mul(anyext::<Wide>(x), anyext(y))),
        umin(x, y) => trunc(umin(zext::<Wide>(x), zext(y))),
        umax(x, y) => trunc(umax(zext::<Wide>(x), zext(y))),
        smin(x, y) => trunc(smin(sext::<Wide>(x), sext(y))),
        smax(x, y) => trunc(smax(sext::<Wide>(x), sext(y))),
    }
}

/// The vector unit's 24-bit product runs at full rate.
#[combine(alternative, when = root.width() > 1 && root.width() <= 24 && !scalar(root))]
fn promote_short_product<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, y) => trunc(mul_u24::<I32>(anyext(x), anyext(y))),
    }
}

/// Logic on up to a dword is selected as it is.
#[legalize(when = grows_to(root, bits), each(Wide = [I64, I128], bits = [64, 128]))]
fn promote_logic<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(x, y) => trunc(and(anyext::<Wide>(x), anyext(y))),
        or(x, y) => trunc(or(anyext::<Wide>(x), anyext(y))),
        xor(x, y) => trunc(xor(anyext::<Wide>(x), anyext(y))),
    }
}

/// A machine shift reads only the low bits of its amount. So masking those bits is enough, and the
/// amount needs no full extension.
#[legalize(when = grows_to(root, bits), each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn promote_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(x, n) => trunc(shl(anyext::<Wide>(x), and(anyext(n), const { amount_mask(n, bits) }))),
        lshr(x, n) => trunc(lshr(zext::<Wide>(x), and(anyext(n), const { amount_mask(n, bits) }))),
        ashr(x, n) => trunc(ashr(sext::<Wide>(x), and(anyext(n), const { amount_mask(n, bits) }))),
    }
}

fn amount_mask(amount: Matched, bits: u32) -> u32 {
    (bits - 1) & ((1 << amount.width().min(8)) - 1)
}

/// A constant shift to the right picks out a field.
#[combine(alternative, when = grows_to(root, 32) && n < root.width(), each(shift = [lshr, ashr], field = [ubfe, sbfe]))]
fn narrow_shift_as_field<T: Int>(root: V<T>) -> V<T> {
    match root {
        shift(x, n @ Const) => {
            trunc(field(anyext::<I32>(x), const { n }, const { -n.zext(32) + x.width() }))
        }
    }
}

/// Division extends its operands. For the high half of a narrow product, one factor is shifted to
/// the top of the wide type, so that the wide high half is the narrow one.
#[legalize(when = grows_to(root, bits), each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn promote_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        udiv(x, y) => trunc(udiv(zext::<Wide>(x), zext(y))),
        urem(x, y) => trunc(urem(zext::<Wide>(x), zext(y))),
        sdiv(x, y) => trunc(sdiv(sext::<Wide>(x), sext(y))),
        srem(x, y) => trunc(srem(sext::<Wide>(x), sext(y))),
        abs(x, _) => trunc(abs(sext::<Wide>(x), false)),
        umul_high(x, y) => {
            trunc(umul_high(shl(anyext::<Wide>(x), const { bits - x.width() }), zext(y)))
        }
        smul_high(x, y) => {
            trunc(smul_high(shl(anyext::<Wide>(x), const { bits - x.width() }), sext(y)))
        }
    }
}

/// Either extension keeps equality and the unsigned order, and the signed one keeps every order.
#[legalize(first, when = grows_to(x, bits) && x.width() > 1, each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn promote_comparisons<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, x @ T, y) if p.is_signed() => icmp(p, sext::<Wide>(x), sext(y)),
        icmp(p @ Const, x @ T, y) if !p.is_signed() => icmp(p, zext::<Wide>(x), zext(y)),
    }
}

/// An extension to an odd width extends to the whole register. An extension from an odd width first
/// fills the unused bits of the source's top register.
#[legalize(each(Wide = [I64, I128], bits = [64, 128]))]
fn promote_extensions<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        zext(x @ U) if grows_to(root, bits) => reuse(zext::<Wide>(x)),
        sext(x @ U) if grows_to(root, bits) => reuse(sext::<Wide>(x)),
        zext(x @ U) if root.width() == bits && grows_to(x, bits) => {
            and(anyext(x), const { (1u128 << x.width()) - 1 })
        }
    }
}

/// The sign is in the top part.
#[legalize(when = root.width() == bits && grows_to(x, bits), each(
    bits = [64, 128], bottom = [low, low64], top = [high, high64], both = [join, join128],
))]
fn extend_sign_in_top_half<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        sext(x @ U) => {
            let (whole, spare) = (anyext(x), const { bits - x.width() });
            trunc(both(bottom(whole), ashr(shl(top(whole), spare), spare)))
        }
    }
}

/// A three-way comparison is two of the usual kind.
#[legalize(each(compare = [ucmp, scmp], Above = [Ugt, Sgt], Below = [Ult, Slt]))]
fn three_way_comparisons<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        compare(x @ U, y) => select(icmp(Below, x, y), -1, zext(icmp(Above, x, y))),
    }
}
