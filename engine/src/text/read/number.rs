//! Reads numbers. It takes the text of an integer or a float literal, and gives its bits.

use crate::semantics::Bits;
use crate::text::write::widen_exactly;

/// The low 128 bits of an integer: decimal, or hexadecimal after `u0x` or `s0x`.
pub(super) fn integer(text: &str) -> Option<u128> {
    let digits = |digits: &str, radix: u32| {
        let push = |value: u128, digit: u8| {
            let digit = char::from(digit).to_digit(radix)?;
            Some(value.wrapping_mul(radix.into()).wrapping_add(digit.into()))
        };
        digits.bytes().try_fold(0, push).filter(|_| !digits.is_empty())
    };
    match text.as_bytes() {
        [b'-', ..] => digits(&text[1..], 10).map(u128::wrapping_neg),
        [b'u', b'0', b'x', ..] => digits(&text[3..], 16),
        // The highest set bit is the sign.
        [b's', b'0', b'x', ..] => digits(&text[3..], 16).map(|value| match value.leading_zeros() {
            128 => 0,
            spare => ((value << spare) as i128 >> spare) as u128,
        }),
        _ => digits(text, 10),
    }
}

/// A float of `width` bits. LLVM writes it as a double, which must convert without loss.
pub(super) fn float(text: &str, width: u32) -> Option<u128> {
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
    if let Some(digits) = text.strip_prefix("0xH") {
        return hex(digits).filter(|&bits| width == 16 && bits <= 0xffff).map(u128::from);
    }
    let double = match text.strip_prefix("0x") {
        Some(digits) => hex(digits)?,
        None => text.parse::<f64>().ok().filter(|_| text.contains('.'))?.to_bits(),
    };
    let value = f64::from_bits(double);
    let bits = match width {
        64 => double.into(),
        // A conversion would quiet a signalling NaN.
        16 if value.is_nan() => (double >> 48 & 0xfc00 | double >> 42 & 0x3ff).into(),
        _ if value.is_nan() => (double >> 32 & 0xff80_0000 | double >> 29 & 0x7f_ffff).into(),
        _ => Bits::float(width, value).known()?,
    };
    (widen_exactly(bits, width) == double).then_some(bits)
}

/// The float nearest to what a person wrote: `3`, `0.1`, `nan` or `-inf`.
pub(super) fn loose_float(text: &str, width: u32) -> Option<u128> {
    Bits::float(width, text.parse().ok()?).known()
}
