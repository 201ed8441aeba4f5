//! Known bits and sign bits.

use crate::graph::{Applied, Facts, low_bits};
use crate::op_prelude::*;
use crate::ops::*;

/// Every pointer has at least these bits.
const ALIGNMENT_BITS: u32 = 16;

impl Facts {
    /// Adds these known bits.
    #[inline]
    pub fn learn_bits(&mut self, zeros: u128, ones: u128) {
        self.zeros |= zeros;
        self.ones |= ones;
    }

    /// Records that at least this many of the highest bits are the same.
    #[inline]
    pub fn learn_sign_bits(&mut self, count: u32) {
        self.sign_bits = self.sign_bits.max(count.min(self.width()) as u8);
    }

    fn learn_like(&mut self, other: &Facts) {
        self.learn_bits(other.zeros, other.ones);
        self.learn_sign_bits(other.sign_bits.into());
    }

    /// How many low bits may matter, as a signed number.
    pub fn signed_width(&self) -> u32 {
        self.width() + 1 - u32::from(self.sign_bits)
    }

    pub(crate) fn sign(&self) -> u128 {
        1 << (self.width().max(1) - 1)
    }

    /// Whether the sign bit is known to be clear.
    pub fn is_nonnegative(&self) -> bool {
        self.zeros & self.sign() != 0
    }

    /// Known bits of one kind, with the sign bit repeated above the width.
    fn extended(&self, bits: u128) -> u128 {
        if bits & self.sign() == 0 { bits } else { bits | !self.mask() }
    }
}

/// A bit of a sum is known where both operands' bits and the carry into it are. The carries are
/// the same in the least and the greatest possible sum exactly where they are known.
fn sum(out: &mut Facts, a: &Facts, (zeros, ones): (u128, u128), carry: u128) {
    let greatest = (!a.zeros).wrapping_add(!zeros).wrapping_add(carry);
    let least = a.ones.wrapping_add(ones).wrapping_add(carry);
    let known = (a.zeros | a.ones) & (zeros | ones) & !(greatest ^ least);
    out.learn_bits(known & !least, known & least);
}

fn common_sign_bits(x: Applied<'_>) -> u32 {
    x[0].sign_bits.min(x[1].sign_bits).into()
}

fn addition(out: &mut Facts, x: Applied<'_>) {
    sum(out, &x[0], (x[1].zeros, x[1].ones), 0);
    out.learn_sign_bits(common_sign_bits(x) - 1);
    if x.has(Nsw) && x[0].is_nonnegative() && x[1].is_nonnegative() {
        out.zeros |= out.sign() & !out.ones;
    }
}

fn product(out: &mut Facts, x: Applied<'_>) {
    let (a, b) = (&x[0], &x[1]);
    out.zeros |= low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones());
    out.bound_by(a.max().saturating_mul(b.max()));
    out.learn_sign_bits((out.width() + 1).saturating_sub(a.signed_width() + b.signed_width()));
    if x.has(Nsw) && a.is_nonnegative() && b.is_nonnegative() {
        out.zeros |= out.sign();
    }
}

/// The least amount of a shift that is not poison, and whether it is the only one.
fn amount(x: Applied<'_>) -> (u32, bool) {
    (x[1].ones.min(u128::from(x[0].width() - 1)) as u32, x[1].value().is_some())
}

fn shift_left(out: &mut Facts, x: Applied<'_>) {
    match amount(x) {
        (by, true) => {
            out.learn_bits(x[0].zeros << by | low_bits(by), x[0].ones << by);
            out.learn_sign_bits(u32::from(x[0].sign_bits).saturating_sub(by));
        }
        (least, false) => out.zeros |= low_bits(x[0].zeros.trailing_ones() + least),
    }
    if x.has(Nsw) && x[0].is_nonnegative() {
        out.zeros |= out.sign() & !out.ones;
    }
}

fn shift_right(out: &mut Facts, x: Applied<'_>) {
    let (by, is_exact) = amount(x);
    out.bound_by(x[0].max() >> by);
    if is_exact {
        out.learn_bits(x[0].zeros >> by | !(out.mask() >> by), x[0].ones >> by);
    }
}

fn shift_right_signed(out: &mut Facts, x: Applied<'_>) {
    let ((by, is_exact), a) = (amount(x), &x[0]);
    out.learn_sign_bits(u32::from(a.sign_bits) + by);
    if a.is_nonnegative() {
        out.bound_by(a.max() >> by);
    }
    if is_exact {
        let shifted = |bits: u128| (a.extended(bits) as i128 >> by) as u128;
        out.learn_bits(shifted(a.zeros), shifted(a.ones));
    }
}

fn extension(out: &mut Facts, x: Applied<'_>) {
    let a = &x[0];
    out.learn_bits(a.zeros | !a.mask(), a.ones);
    if x.has(Nneg) {
        out.zeros |= a.sign() & !a.ones;
    }
}

crate::transfer! {
    add => addition,
    sub => |out, x| {
        sum(out, &x[0], (x[1].ones, x[1].zeros), 1);
        out.learn_sign_bits(common_sign_bits(x) - 1);
    },
    mul => product,
    umul_high => |out, x| {
        if let Some(product) = x[0].max().checked_mul(x[1].max()) {
            out.bound_by(product.checked_shr(out.width()).unwrap_or(0));
        }
    },
    udiv => |out, x| out.bound_by(x[0].max() / x[1].ones.max(1)),
    urem => |out, x| out.bound_by(x[0].max().min(x[1].max().wrapping_sub(1))),
    srem => |out, x| {
        out.learn_sign_bits(x[0].sign_bits.max(x[1].sign_bits).into());
        if x[0].is_nonnegative() {
            out.bound_by(x[0].max());
        }
    },
    sdiv => |out, x| {
        out.learn_sign_bits(u32::from(x[0].sign_bits) - 1);
        if x[0].is_nonnegative() && x[1].is_nonnegative() {
            out.bound_by(x[0].max() / x[1].ones.max(1));
        }
    },
    and => |out, x| out.learn_bits(x[0].zeros | x[1].zeros, x[0].ones & x[1].ones),
    or => |out, x| out.learn_bits(x[0].zeros & x[1].zeros, x[0].ones | x[1].ones),
    xor => |out, x| {
        let (a, b) = (&x[0], &x[1]);
        let alike = (a.zeros & b.zeros) | (a.ones & b.ones);
        out.learn_bits(alike, (a.zeros & b.ones) | (a.ones & b.zeros));
    },
    and | or | xor => |out, x| out.learn_sign_bits(common_sign_bits(x)),
    shl => shift_left,
    lshr => shift_right,
    ashr => shift_right_signed,
    zext => extension,
    sext => |out, x| {
        out.learn_bits(x[0].extended(x[0].zeros), x[0].extended(x[0].ones));
        out.learn_sign_bits(out.width() + 1 - x[0].signed_width());
    },
    anyext => |out, x| out.learn_bits(x[0].zeros, x[0].ones),
    trunc => |out, x| {
        out.learn_bits(x[0].zeros, x[0].ones);
        out.learn_sign_bits((out.width() + 1).saturating_sub(x[0].signed_width()));
    },
    bitcast => |out, x| out.learn_like(&x[0]),
    select | phi => |out, x| {
        if out.ty.is_int() || (out.ty.is_pointer() && !x.graph.is_machine()) {
            out.learn_like(&x[1].either(&x[2]));
        }
    },
    // Only the low bits of a pointer are followed, since its width is the layout's business.
    getelementptr => |out, x| {
        let step = x[1].zeros.trailing_ones() + x[2].zeros.trailing_ones();
        out.zeros |= low_bits(x[0].zeros.trailing_ones().min(step).min(ALIGNMENT_BITS));
    },
    ptrtoint => |out, x| {
        if !x.graph.is_machine() {
            out.zeros |= low_bits(x[0].zeros.trailing_ones().min(ALIGNMENT_BITS));
        }
    },
    freeze => |out, x| {
        if x[0].never_poison {
            out.learn_like(&x[0]);
        }
    },
    umin => |out, x| {
        out.learn_like(&x[0].either(&x[1]));
        out.bound_by(x[0].max().min(x[1].max()));
    },
    umax | smin => |out, x| out.learn_like(&x[0].either(&x[1])),
    smax => |out, x| {
        out.learn_like(&x[0].either(&x[1]));
        if x[0].is_nonnegative() || x[1].is_nonnegative() {
            out.zeros |= out.sign();
        }
    },
    ctpop | ctlz | cttz => |out, _| out.bound_by(out.width().into()),
    ctlz | cttz => |out, x| {
        if x[1].ones == 1 {
            out.bound_by((out.width() - 1).into());
        }
    },
    abs => |out, x| out.zeros |= low_bits(x[0].zeros.trailing_ones()),
    umax | smin => |out, x| out.ones |= out.sign() & (x[0].ones | x[1].ones),
    fshl => |out, x| {
        if let Some(amount) = x[2].value() {
            let by = (amount % u128::from(out.width())) as u32;
            let moved = |high: u128, low: u128| high << by | low.unbounded_shr(x[0].width() - by);
            out.learn_bits(moved(x[0].zeros, x[1].zeros), moved(x[0].ones, x[1].ones));
        }
    },
    bswap | bitreverse => |out, x| {
        let moved = |bits: u128| {
            let is_swap = x.node.op() == bswap::OP;
            let bits = if is_swap { bits.swap_bytes() } else { bits.reverse_bits() };
            bits >> (128 - x[0].width())
        };
        out.learn_bits(moved(x[0].zeros), moved(x[0].ones));
    },
    ctpop => |out, x| out.bound_by(x[0].max().count_ones().into()),
    extractelement => |out, x| out.learn_like(&x[0]),
}
