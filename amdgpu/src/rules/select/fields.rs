//! Selects sub-dword addressing (SDWA), by which an instruction reads a byte or a half of a register in
//! place. Nearly every 32-bit encoding can do so on either source, so the rules are on the source
//! alone. Selection offers each such instruction with its operand wrapped in `sub_dword`.

use crate::rules::prelude::*;

/// Whether so many bits from an offset are a byte or a half.
fn is_part(offset: Bits, width: Bits) -> Bits {
    (width.equals(8) | width.equals(16)) & offset.ult(32) & (offset & (width - 1)).equals(0)
}

/// The ways to cut a part out of a dword.
#[select(first, when = !scalar(x))]
fn part_of_dword(root: I32) -> I32 {
    match root {
        sub_dword(and(lshr(x, n @ Const) | ashr(x, n @ Const), m @ Const))
            if m.is_low_mask() && is_part(n, m.count_ones()) =>
        {
            unsigned_part(x, n, const { m.count_ones() })
        }
        sub_dword(and(x, m @ (0xff | 0xffff))) => unsigned_part(x, 0, const { m.count_ones() }),
        sub_dword(lshr(x, n @ (16 | 24))) => unsigned_part(x, n, const { -n + 32 }),
        sub_dword(ashr(shl(x, a @ Const), b @ (16 | 24))) if a <= b && is_part(b - a, -b + 32) => {
            signed_part(x, const { b - a }, const { -b + 32 })
        }
        sub_dword(ashr(x, n @ (16 | 24))) => signed_part(x, n, const { -n + 32 }),
        sub_dword(ubfe(x, n @ Const, width @ Const)) if is_part(n, width) => {
            unsigned_part(x, n, width)
        }
        sub_dword(sbfe(x, n @ Const, width @ Const)) if is_part(n, width) => {
            signed_part(x, n, width)
        }
    }
}

/// An extension reads the part where it lies.
#[select(first, when = !scalar(x), each(
    extend = [zext, zext, sext, sext], Part = [I8, I16, I8, I16], width = [8, 16, 8, 16],
    part = [unsigned_part, unsigned_part, signed_part, signed_part],
))]
fn extended_part(root: I32) -> I32 {
    match root {
        sub_dword(extend(trunc::<Part>(lshr(x @ I32, n @ Const))))
            if is_part(n, root.bits(width)) =>
        {
            part(x, n, width)
        }
        sub_dword(extend(x @ Part)) => part(reuse::<I32>(x), 0, width),
    }
}

/// A 16-bit instruction reads the high half.
#[select(when = !scalar(x))]
fn high_short(root: I16) -> I16 {
    match root {
        sub_dword(trunc(lshr(x @ I32, 16))) => unsigned_part(x, 16, 16),
    }
}

/// The same for a float of that size.
#[select(when = !scalar(x))]
fn high_half_float(root: F16) -> F16 {
    match root {
        sub_dword(bitcast(trunc::<I16>(lshr(x @ I32, 16)))) => unsigned_part(x, 16, 16),
    }
}
