//! Dot products of the lanes that two dwords hold. The intrinsics for them come down to these ops,
//! and the rows of the instructions share their meanings.

use eggfold_engine::op_prelude::*;

/// The bits of an integer product's `form`.
pub mod dot_form {
    /// The lanes of the first factor are signed. The next bit says that of the second.
    pub const FIRST_SIGNED: u32 = 1;
    /// Those of both are.
    pub const SIGNED: u32 = 3;
    /// The sum saturates.
    pub const CLAMPED: u32 = 4;
    /// The addend and the sum are unsigned.
    pub const UNSIGNED: u32 = 8;
}

/// `c` plus the products of the lanes of `width` bits.
pub(crate) fn integer_dot([a, b, c]: [Bits; 3], width: u32, form: Bits) -> Bits {
    fn extended(value: Bits, is_signed: Bits) -> Bits {
        is_signed.select(value.sext(36), value.zext(36))
    }
    let mut sum = extended(c, !form.bit(3));
    for low in (0..32).step_by(width as usize) {
        let first = extended(a.extract(low, width), form.bit(0));
        sum = sum + first * extended(b.extract(low, width), form.bit(1));
    }
    let limited = form.bit(3).select(sum.umin(u32::MAX), sum.smax(i32::MIN).smin(i32::MAX));
    form.bit(2).select(limited, sum).zext(32)
}

/// `c` plus the products of two halves or two `bfloat`s, as floats. Denormal floats are flushed in every mode.
pub(crate) fn float_dot([a, b, c]: [Bits; 3], is_bfloat: bool, clamps: Bits) -> Bits {
    fn widened(half: Bits, is_bfloat: bool) -> Bits {
        if is_bfloat { (half.zext(32) << 16).flushed() } else { half.convert_float(32) }
    }
    let mut sum = c.flushed();
    for low in [0, 16] {
        let first = widened(a.extract(low, 16), is_bfloat);
        sum = sum.fadd(first.fmul(widened(b.extract(low, 16), is_bfloat))).flushed();
    }
    clamps.select(sum.fgt(0.0).select(sum.fmin(1.0), 0), sum)
}

/// The dot product of two 16-bit lanes, in a [`dot_form`].
#[op(immediates = [form])]
pub fn int_dot2(a: I32, b: I32, c: I32, form: I32) -> I32 {
    integer_dot([a, b, c], 16, form)
}

/// That of four bytes.
#[op(immediates = [form])]
pub fn int_dot4(a: I32, b: I32, c: I32, form: I32) -> I32 {
    integer_dot([a, b, c], 8, form)
}

/// That of eight nibbles.
#[op(immediates = [form])]
pub fn int_dot8(a: I32, b: I32, c: I32, form: I32) -> I32 {
    integer_dot([a, b, c], 4, form)
}

/// That of two halves. The addend and the result are the bits of floats.
#[op(immediates = [form])]
pub fn half_dot2(a: I32, b: I32, c: I32, form: I32) -> I32 {
    float_dot([a, b, c], false, form.bit(2))
}

/// That of two `bfloat`s.
#[op(immediates = [form])]
pub fn bfloat_dot2(a: I32, b: I32, c: I32, form: I32) -> I32 {
    float_dot([a, b, c], true, form.bit(2))
}
