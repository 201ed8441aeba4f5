//! Legalizes integer division and remainder by a constant. The hardware has no divider, so these
//! become shifts and multiplications by the numbers that `magic` finds.

use super::magic::{Magic, inverse};
use crate::rules::prelude::*;

/// Narrower operands are promoted first.
fn is_native(x: Matched) -> bool {
    matches!(x.width(), 32 | 64 | 128)
}

/// The multiplier may need one bit more than the type has. It is then `2^width` plus the rest, so
/// the dividend is added to the high product, and that sum is halved so that it cannot overflow.
/// For an even divisor, shifting the dividend first avoids the extra bit.
#[legalize(first, when = is_native(root))]
fn unsigned_division_by_constant<T: Int>(root: V<T>) -> V<T> {
    match root {
        udiv(_, 0) | sdiv(_, 0) => Poison,
        udiv(x, d @ Const) if d.is_power_of_two() => lshr(x, const { d.log2() }),
        udiv(x, d @ Const, [Exact]) if d != 0 => {
            mul(lshr(x, const { d.trailing_zeros() }), const { inverse(d >> d.trailing_zeros()) })
        }
        udiv(x, d @ Const) if d.sign() => zext(icmp(Uge, x, d)),
        udiv(x, d @ Const) if let Some(m) = Magic::in_low_half(d, unsigned_max(x)) => {
            lshr(mul(x, const { m.multiplier }), const { m.shift })
        }
        udiv(x, d @ Const)
            if let Some(m) = Magic::in_high_half(d, unsigned_max(x))
                && m.fits(x.width()) =>
        {
            lshr(umul_high(x, const { m.multiplier }), const { m.shift })
        }
        udiv(x, d @ Const) if d != 0 && (d & 1) == 0 && x.width() <= 64 => {
            udiv(lshr(x, const { d.trailing_zeros() }), const { d >> d.trailing_zeros() })
        }
        udiv(x, d @ Const)
            if let Some(m) = Magic::in_high_half(d, unsigned_max(x))
                && !m.fits(x.width()) =>
        {
            let top = umul_high(x, const { m.multiplier });
            lshr(add(lshr(sub(x, top), 1), top), const { m.shift - 1 })
        }
    }
}

/// Shifts and high halves round down, so a negative dividend needs a bias or a correction.
#[legalize(first, when = is_native(root))]
fn signed_division_by_constant<T: Int>(root: V<T>) -> V<T> {
    match root {
        sdiv(x, 1) => x,
        sdiv(x, d @ Const, [Exact]) if d != 0 => mul(
            ashr(x, const { d.trailing_zeros() }),
            const { inverse(d.ashr(d.trailing_zeros())) },
        ),
        sdiv(x, d @ Const) if d == Bits::sign_mask(x.width()) => zext(icmp(Eq, x, d)),
        sdiv(x, d @ Const) if !(-d).sign() && (-d).is_power_of_two() => {
            sub(0, sdiv(x, const { -d }))
        }
        sdiv(x, d @ Const) if nonnegative(x) && !d.sign() => udiv(x, d),
        sdiv(x, 2) => ashr(add(x, lshr(x, const { x.width() - 1 })), 1),
        sdiv(x, d @ Const) if d.is_power_of_two() && d.sgt(1) => {
            let bias = lshr(ashr(x, const { x.width() - 1 }), const { -d.log2() + x.width() });
            ashr(add(x, bias), const { d.log2() })
        }
        sdiv(x, d @ Const)
            if let Some(m) = Magic::signed(d)
                && !d.sign() =>
        {
            let floor = scaled(
                x,
                const { m.multiplier },
                const { !m.fits(x.width() - 1) },
                const { m.shift },
            );
            sub(floor, ashr(x, const { x.width() - 1 }))
        }
        sdiv(x, d @ Const)
            if let Some(m) = Magic::signed(d)
                && d.sign() =>
        {
            let floor = scaled(
                x,
                const { m.multiplier },
                const { !m.fits(x.width() - 1) },
                const { m.shift },
            );
            sub(ashr(x, const { x.width() - 1 }), floor)
        }
    }
}

/// The signed high product of `x` and the multiplier. If the multiplier's top bit is set, it reads
/// as negative and the product is short by `x`. Then `wraps` is one, and `x` is added back.
#[fragment]
fn scaled<T: Int>(x: T, multiplier: T, wraps: T, shift: T) -> T {
    ashr(add(smul_high(x, multiplier), and(x, sub(0, wraps))), shift)
}

/// A remainder is what the quotient leaves.
#[legalize(first, when = is_native(root))]
fn remainder_by_constant<T: Int>(root: V<T>) -> V<T> {
    match root {
        urem(x, d @ Const) if d.is_power_of_two() => and(x, const { d - 1 }),
        urem(x, d @ Const) => sub(x, mul(udiv(x, d), d)),
        srem(x, d @ Const) if nonnegative(x) => urem(x, const { d.abs() }),
        srem(x, d @ Const) if d.abs().is_power_of_two() && d.abs() != 1 => {
            let bias =
                lshr(ashr(x, const { x.width() - 1 }), const { -d.abs().log2() + x.width() });
            sub(x, and(add(x, bias), const { -d.abs() }))
        }
        srem(x, d @ Const) => sub(x, mul(sdiv(x, d), d)),
    }
}

/// The remainder of each half is taken separately. That of the high half is then weighted by `2^64`
/// modulo the divisor.
#[legalize]
fn quad_remainder_by_dword(root: I128) -> I128 {
    match root {
        urem(x, d @ Const) if d != 0 && (d >> 32) == 0 && !d.is_power_of_two() => {
            let (divisor, weight) = (low64(d), const { (x.bits(1) << 64).urem(d) });
            zext(urem(add(mul(urem(high64(x), divisor), weight), urem(low64(x), divisor)), divisor))
        }
    }
}
