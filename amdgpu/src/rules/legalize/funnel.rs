//! Legalizes funnel shifts at other widths than 32 bits. They become 32-bit funnel shifts, which
//! the hardware has, or two plain shifts.

use crate::rules::prelude::*;

/// The operands are four dwords. Bit 5 of the amount picks three neighbouring ones, and two 32-bit
/// funnel shifts by the rest of the amount give the result.
#[legalize(first)]
fn funnel_shift_pairs(root: I64) -> I64 {
    match root {
        fshl(x, y, n @ Const) if (n & 32) == 0 => window(high(x), low(x), high(y), low(n), fshl),
        fshl(x, y, n @ Const) if (n & 32) != 0 => window(low(x), high(y), low(y), low(n), fshl),
        fshr(x, y, n @ Const) if (n & 32) == 0 => window(low(x), high(y), low(y), low(n), fshr),
        fshr(x, y, n @ Const) if (n & 32) != 0 => window(high(x), low(x), high(y), low(n), fshr),
        fshl(x, y, n) => chosen_window(icmp(Eq, and(low(n), 32), 0), x, y, low(n), fshl),
        fshr(x, y, n) => chosen_window(icmp(Ne, and(low(n), 32), 0), x, y, low(n), fshr),
    }
}

#[fragment]
fn window(top: I32, middle: I32, bottom: I32, n: I32, shift: fn(I32, I32, I32) -> I32) -> I64 {
    join(shift(middle, bottom, n), shift(top, middle, n))
}

#[fragment]
fn chosen_window(is_upper: I1, x: I64, y: I64, n: I32, shift: fn(I32, I32, I32) -> I32) -> I64 {
    let (top, middle) = (select(is_upper, high(x), low(x)), select(is_upper, low(x), high(y)));
    window(top, middle, select(is_upper, high(y), low(y)), n, shift)
}

/// A shift by the full width would be poison when the amount is zero. So that operand is shifted by
/// one first, and then by the rest.
#[legalize(first, when = root.width() != 32 && root.width() != 64)]
fn funnel_shifts_as_two<T: Int>(root: V<T>) -> V<T> {
    match root {
        fshl(x, _, _) | fshr(_, x, _) if root.width() == 1 => x,
        fshl(x, y, n) if root.width() > 1 => {
            let n = urem(n, const { x.width() });
            or(shl(x, n), lshr(lshr(y, 1), sub(const { x.width() - 1 }, n)))
        }
        fshr(x, y, n) if root.width() > 1 => {
            let n = urem(n, const { x.width() });
            or(shl(shl(x, 1), sub(const { x.width() - 1 }, n)), lshr(y, n))
        }
    }
}

/// Two bytes or two 16-bit values fit side by side in the operands of a 32-bit funnel shift.
#[legalize(when = (root.width() == 8 || root.width() == 16) && !scalar(root))]
fn short_funnel_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        fshr(x, y, n) => {
            let spare = const { 32 - x.width() };
            trunc(fshr::<I32>(anyext(x), shl(anyext(y), spare), or(anyext(n), spare)))
        }
    }
}
