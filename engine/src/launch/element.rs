//! The element types of kernel arguments. Each takes a JSON number and gives its little-endian
//! bytes, and writes such bytes back as JSON.

use std::fmt::{self, Write};

use rustc_apfloat::ieee::{BFloat, Double};
use rustc_apfloat::{Float, FloatConvert};

use crate::semantics::{Bits, sign_extended};

/// The type of an argument's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ElementType {
    /// An unsigned byte.
    U8,
    /// A signed byte.
    I8,
    /// An unsigned 16-bit integer.
    U16,
    /// A signed 16-bit integer.
    I16,
    /// An unsigned 32-bit integer.
    U32,
    /// A signed 32-bit integer.
    I32,
    /// An unsigned 64-bit integer.
    U64,
    /// A signed 64-bit integer.
    I64,
    /// A half.
    F16,
    /// A float.
    F32,
    /// A double.
    F64,
    /// A `bfloat`.
    Bf16,
}

use ElementType::*;

impl ElementType {
    pub(super) const ALL: [ElementType; 12] =
        [U8, I8, U16, I16, U32, I32, U64, I64, F16, Bf16, F32, F64];

    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            U8 | I8 => 1,
            U16 | I16 | F16 | Bf16 => 2,
            U32 | I32 | F32 => 4,
            U64 | I64 | F64 => 8,
        }
    }

    const fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    /// The encoding of a JSON value, unless it does not fit. An integer may be given as signed or
    /// as unsigned, whichever the type is, and may be written as a float.
    pub(super) fn encode(self, json: &str) -> Option<u64> {
        if let F16 | Bf16 | F32 | F64 = self {
            let value = match json {
                "\"nan\"" => f64::NAN,
                "\"inf\"" => f64::INFINITY,
                "\"-inf\"" => f64::NEG_INFINITY,
                _ => json.parse().ok().filter(|value: &f64| value.is_finite())?,
            };
            if self == Bf16 {
                let nearest: BFloat =
                    Double::from_bits(value.to_bits().into()).convert(&mut false).value;
                return Some(nearest.to_bits() as u64);
            }
            return Bits::float(self.bits(), value).known().map(|bits| bits as u64);
        }
        let value = whole_number(json)?;
        (-(1 << (self.bits() - 1))..1 << self.bits()).contains(&value).then_some(value as u64)
    }

    /// Writes an element as JSON. A float is written as the double that equals it.
    pub(super) fn write(self, bytes: &[u8], out: &mut String) -> fmt::Result {
        let raw = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        let float = match self {
            U8 | U16 | U32 | U64 => return write!(out, "{raw}"),
            I8 | I16 | I32 | I64 => {
                return write!(out, "{}", sign_extended(raw.into(), self.bits()));
            }
            Bf16 => Bits::new(32, (raw << 16).into()).convert_float(64),
            F16 | F32 | F64 => Bits::new(self.bits(), raw.into()).convert_float(64),
        };
        match f64::from_bits(float.known().unwrap_or_default() as u64) {
            value if value.is_nan() => out.write_str("\"nan\""),
            value if value.is_infinite() => write!(out, "\"{value}\""),
            // Readers of JSON take `-0` for the integer, which has no sign.
            value if value.fract() == 0.0 && value.abs() < 1e15 && value.to_bits() != 1 << 63 => {
                write!(out, "{value}")
            }
            value => write!(out, "{value:?}"),
        }
    }
}

/// The value of a JSON number, if it is whole: `4000`, `4000.0` or `4e3`. The digits are read
/// exactly, since a double would round those of a large integer, and `1e-400` to zero.
pub(super) fn whole_number(json: &str) -> Option<i128> {
    if let Ok(value) = json.parse() {
        return Some(value);
    }
    let (mantissa, exponent) = json.split_once(['e', 'E']).unwrap_or((json, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if matches!(significant, "" | "-") {
        return Some(0);
    }
    let zeros = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    let zeros = u32::try_from(exponent.parse::<i64>().ok()?.checked_add(zeros)?).ok()?;
    significant.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(zeros)?)
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
