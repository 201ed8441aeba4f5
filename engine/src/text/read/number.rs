//! Reads numbers. It takes the text of an integer or a float literal, and gives its bits.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};

use crate::semantics::{Bits, fraction_bits};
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

/// The float formats whose literals are read into bits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// `half`, `float` or `double`, by its width.
    Ieee(u32),
    BFloat,
}

impl Format {
    fn width(self) -> u32 {
        match self {
            Format::Ieee(width) => width,
            Format::BFloat => 16,
        }
    }

    fn fraction(self) -> u32 {
        match self {
            Format::Ieee(width) => fraction_bits(width),
            Format::BFloat => 7,
        }
    }

    fn infinity(self) -> u128 {
        (1 << (self.width() - 1)) - (1 << self.fraction())
    }

    /// The float that equals this double, if there is one.
    fn exactly(self, double: u64) -> Option<u128> {
        let Format::Ieee(width) = self else {
            return Format::Ieee(32)
                .exactly(double)
                .filter(|it| it & 0xffff == 0)
                .map(|it| it >> 16);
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

    /// The float nearest to a decimal, or to a hexadecimal float such as `0x1.8p3`.
    fn nearest(self, text: &str) -> Option<u128> {
        fn read<F: Float>(text: &str) -> Option<u128> {
            text.parse::<F>().ok().map(F::to_bits)
        }
        // No digit beyond these can change a double, and reading takes quadratic time.
        const MOST_DIGITS: usize = 1100;
        match self {
            _ if text.len() > MOST_DIGITS => None,
            Format::BFloat => read::<BFloat>(text),
            Format::Ieee(16) => read::<Half>(text),
            Format::Ieee(32) => read::<Single>(text),
            Format::Ieee(_) => read::<Double>(text),
        }
    }
}

pub(super) fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// A float as any version of LLVM writes it. After `0x` stand the bits of a double, which must
/// convert without loss, and after `f0x` the float's own. A decimal is rounded.
pub(super) fn float(text: &str, format: Format) -> Option<u128> {
    let own = |digits| hexadecimal(digits).map(u128::from).filter(|it| it >> format.width() == 0);
    match text.as_bytes() {
        [b'0', b'x', b'H', ..] => own(&text[3..]).filter(|_| format == Format::Ieee(16)),
        [b'0', b'x', b'R', ..] => own(&text[3..]).filter(|_| format == Format::BFloat),
        [b'f', b'0', b'x', digits @ ..] => {
            own(&text[3..]).filter(|_| digits.len() as u32 * 4 == format.width())
        }
        _ if text.contains('.') => {
            let exact = text.parse::<f64>().ok().and_then(|it| format.exactly(it.to_bits()));
            exact.or_else(|| format.nearest(text))
        }
        [b'0', b'x', ..] => format.exactly(hexadecimal(&text[2..])?),
        _ => named_float(text, None, format),
    }
}

/// `inf` or `qnan`, or with a payload `nan` or `snan`, each after an optional sign.
pub(super) fn named_float(text: &str, payload: Option<u64>, format: Format) -> Option<u128> {
    let quiet = 1 << (format.fraction() - 1);
    let fraction = match (text.strip_prefix(['+', '-']).unwrap_or(text), payload.map(u128::from)) {
        ("inf", None) => 0,
        ("qnan" | "nan", None) => quiet,
        ("nan", Some(payload)) if payload < quiet => quiet | payload,
        ("snan", Some(payload)) if (1..quiet).contains(&payload) => payload,
        _ => return None,
    };
    Some(u128::from(text.starts_with('-')) << (format.width() - 1) | format.infinity() | fraction)
}

/// The float nearest to what a person wrote, such as `3` or `1e9`.
pub(super) fn loose_float(text: &str, format: Format) -> Option<u128> {
    text.parse::<f64>().ok().and_then(|_| format.nearest(text))
}
