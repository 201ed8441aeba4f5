//! Combines that look through 64-bit ops to the dwords that they are made from, such as
//! `low(join(a, b))` to `a`. Most wide ops are split into halves, and these rules remove the joins
//! and splits between them.

use eggfold_engine::transfer;

use crate::rules::prelude::*;

const DWORD: u128 = u32::MAX as u128;

transfer! {
    low | low64 => |out, x| {
        out.learn_bits(x[0].zeros, x[0].ones);
        out.learn_sign_bits((out.width() + 1).saturating_sub(x[0].signed_width()));
    },
    high | high64 => |out, x| {
        out.learn_bits(x[0].zeros >> out.width(), x[0].ones >> out.width());
        out.learn_sign_bits(x[0].sign_bits.into());
    },
    join | join128 => |out, x| {
        let half = x[0].width();
        out.learn_bits(x[0].zeros | x[1].zeros << half, x[0].ones | x[1].ones << half);
        out.learn_sign_bits(x[1].sign_bits.into());
    },
    low | low64 | high | high64 | join | join128 => |out, x| {
        out.never_poison |= x.operands().all(|part| part.never_poison);
    },
    extractelement => |out, x| {
        let place = x[1].value().zip(x[0].ty.lanes());
        let is_inside = place.is_some_and(|(lane, lanes)| lane < lanes.into());
        out.never_poison |= x[0].never_poison && is_inside;
    },
    mbcnt_lo | mbcnt_hi => |out, x| out.bound_by(x[1].max() + 32),
    scalar_if_uniform => |out, x| out.learn_bits(x[0].zeros, x[0].ones),
    ubfe => |out, x| {
        if let (Some(width), 32) = (x[2].value(), out.width()) {
            out.bound_by(DWORD >> (32 - (width & 31)));
        }
    },
    sbfe => |out, x| {
        if let (Some(width @ 1..32), 32) = (x[2].value(), out.width()) {
            out.learn_sign_bits(33 - width as u32);
        }
    },
}

/// A half of something that was put together, or extended.
#[combine]
fn half_of_parts<T: Int>(root: I32) -> I32 {
    match root {
        low(join(x, _)) | high(join(_, x)) => x,
        low(zext(x @ T)) if x.width() <= 32 => zext(x),
        low(sext(x @ T)) if x.width() <= 32 => sext(x),
        low(anyext(x @ T)) if x.width() <= 32 => anyext(x),
        high(sext(x @ T)) if x.width() <= 32 => ashr(sext(x), 31),
        trunc(x @ I64) => low(x),
    }
}

/// The same for the halves of four dwords.
#[combine]
fn pair_of_parts(root: I64) -> I64 {
    match root {
        low64(join128(x, _)) | high64(join128(_, x)) => x,
        join(low(x), high(x)) => x,
    }
}

/// Whether the high half of a shift to the left would come from a 64-bit instruction, which gives the low one too.
fn shifts_whole(x: Matched) -> Bits {
    scalar(x) & !fits_signed(x, 32) & !fits_unsigned(x, 32)
}

/// That instruction may not be needed after all.
#[combine(alternative, when = n < 32 && shifts_whole(x))]
fn low_half_of_scalar_shift(root: I32) -> I32 {
    match root {
        low(shl(x, n @ Const)) => shl(low(x), const { n }),
    }
}

/// A half of a shift by a constant is one 32-bit op at most.
#[combine(first)]
fn half_of_shift(root: I32) -> I32 {
    match root {
        low(shl(x, n @ Const)) if n < 32 && !shifts_whole(x) => shl(low(x), const { n }),
        high(shl(x, n @ Const)) if n >= 32 => shl(low(x), const { n - 32 }),
        high(shl(x, n @ Const)) if n != 0 && n < 32 && fits_unsigned(x, 32) => {
            lshr(low(x), const { -n + 32 })
        }
        high(shl(x, n @ Const)) if n != 0 && n < 32 && fits_signed(x, 32) => {
            ashr(low(x), const { -n + 32 })
        }
        low(lshr(x, n @ Const)) if n >= 32 => lshr(high(x), const { n - 32 }),
        low(ashr(x, n @ Const)) if n >= 32 => ashr(high(x), const { n - 32 }),
        low(lshr(x, n @ Const) | ashr(x, n @ Const)) if n < 32 => {
            fshr(high(x), low(x), const { n })
        }
        high(lshr(x, n @ Const)) if n < 32 => lshr(high(x), const { n }),
        high(ashr(x, n @ Const)) => ashr(high(x), const { n.umin(31) }),
    }
}

/// Logic keeps the halves apart.
#[combine(each(op = [and, or, xor]))]
fn half_of_logic(root: I32) -> I32 {
    match root {
        low(whole @ op(x, y)) if !scalar(whole) || one_use(whole) => op(low(x), low(y)),
        high(whole @ op(x, y)) if !scalar(whole) || one_use(whole) => op(high(x), high(y)),
    }
}

/// A shift by half the width moves one half into the other.
#[combine]
fn half_of_half_shift(root: I32) -> I32 {
    match root {
        low(lshr(x, 32) | ashr(x, 32)) => high(x),
        high(shl(x, 32)) => low(x),
    }
}

/// The low half of a sum or product depends on the low halves alone.
#[combine(alternative, each(op = [add, sub, mul]))]
fn low_half_of_arithmetic(root: I32) -> I32 {
    match root {
        low(op(x, y)) => op(low(x), low(y)),
    }
}

/// A narrow value that was widened only to fill a register.
#[combine]
fn narrow_again<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(anyext::<U>(x @ T)) => x,
    }
}

/// An any-extension of an extension is one longer extension.
#[combine(when = root.width() > 32 && x.width() <= 32, each(extend = [zext, sext]))]
fn extend_once<T: Int, U: Int, W: Int>(root: V<T>) -> V<T> {
    match root {
        anyext(extend::<U>(x @ W)) => extend(x),
    }
}

/// Lanes that go back where they were cut from.
#[combine]
fn lanes_in_place<T: Int>(root: I32) -> I32 {
    match root {
        shl(zext(lane @ trunc::<T>(lshr(x, n @ Const))), n) if n < 32 => {
            and(x, const { Bits::ones(lane.width()).zext(32) << n })
        }
        or(zext(lane @ trunc::<T>(x)), and(x, m @ Const)) => {
            and(x, const { Bits::ones(lane.width()).zext(32) | m })
        }
    }
}

/// A shift there and back is a mask, and two masks of one value are one.
#[combine]
fn masks_of_one_dword(root: I32) -> I32 {
    match root {
        shl(lshr(x, n @ Const), n) => and(x, const { root.bits(-1) << n }),
        or(and(x, a @ Const), and(x, b @ Const)) => and(x, const { a | b }),
    }
}
