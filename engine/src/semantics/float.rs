//! The IEEE 754 operations on [`Bits`]. They take and give the encodings of half, float and double,
//! and their results are the same on every host.

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use super::bits::binary_primitives;
use super::integer::derived;
use super::primitive::{Primitive, RealFunction, Rounding};
use super::{Bits, IntoBits};

pub(crate) const fn fraction_bits(width: u32) -> u32 {
    match width {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// The value of an encoding, which a double always holds exactly.
pub(super) fn decode(bits: u128, width: u32) -> f64 {
    match width {
        16 => {
            let wide: Double = Half::from_bits(bits).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

/// Rounds to nearest even. Every NaN becomes the same quiet one, on every host.
pub(super) fn encode(value: f64, width: u32) -> u128 {
    if value.is_nan() {
        return super::bits::mask(width - 1) & !super::bits::mask(fraction_bits(width) - 1);
    }
    match width {
        16 => {
            let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            narrow.to_bits()
        }
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    }
}

/// Rounds once. For the other basic operations, rounding a double again gives the same result.
pub(super) fn fused_multiply_add(operands: [u128; 3], width: u32) -> u128 {
    let [a, b, c] = operands.map(|bits| decode(bits, width));
    let result = match width {
        16 => {
            let [a, b, c] = operands.map(Half::from_bits);
            decode(a.mul_add(b, c).value.to_bits(), width)
        }
        32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    };
    encode(result, width)
}

pub(super) fn scale(bits: u128, exponent: i128, width: u32) -> u128 {
    let exponent = exponent.clamp(-4096, 4096) as i32;
    let exact = Double::from_bits(decode(bits, width).to_bits().into()).scalbn(exponent);
    encode(f64::from_bits(exact.to_bits() as u64), width)
}

impl Bits {
    /// The float of `width` bits that is nearest to `value`.
    pub fn float(width: u32, value: f64) -> Bits {
        Bits::new(width, encode(value, width))
    }

    /// The value of a float, unless it is symbolic.
    pub fn known_float(self) -> Option<f64> {
        self.known().map(|bits| decode(bits, self.width()))
    }

    binary_primitives! {
        /// The rounded sum.
        fadd => FAdd,
        /// The rounded product.
        fmul => FMul,
        /// The rounded quotient.
        fdiv => FDiv,
        /// The remainder that has the sign of the dividend.
        frem => FRem,
        /// This to the power of `other`, to within an ulp.
        pow => Pow,
    }

    derived! {
        /// The rounded difference.
        fsub |a, b| a.fadd(b.fneg()),
        /// Ordered `<`.
        flt |a, b| a.binary(Primitive::FLess, 1, b),
        /// Ordered `==`.
        feq |a, b| a.binary(Primitive::FEqual, 1, b),
        /// Ordered `<=`.
        fle |a, b| a.flt(b) | a.feq(b),
        /// Ordered `>`.
        fgt |a, b| b.flt(a),
        /// Ordered `>=`.
        fge |a, b| b.fle(a),
        /// This magnitude with the sign of `other`.
        copysign |a, b| a.fabs() | (b & Bits::sign_mask(a.width())),
        /// The lesser operand, with -0 below +0; the other one if one is NaN.
        fmin |a, b| a.unless_nan(b, a.feq(b).select(a | b, a.flt(b).select(a, b))),
        /// The greater operand, with -0 below +0; the other one if one is NaN.
        fmax |a, b| a.unless_nan(b, a.feq(b).select(a & b, a.flt(b).select(b, a))),
    }

    fn unless_nan(self, other: Bits, ordered: Bits) -> Bits {
        self.is_nan().select(other.quieted(), other.is_nan().select(self, ordered))
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl IntoBits, addend: impl IntoBits) -> Bits {
        let width = self.width();
        Bits::apply(Primitive::Fma, width, [self, factor.into_bits(width), addend.into_bits(width)])
    }

    /// The rounded square root.
    pub fn sqrt(self) -> Bits {
        Bits::apply(Primitive::Sqrt, self.width(), [self])
    }

    /// An integral float.
    pub fn round(self, rounding: Rounding) -> Bits {
        Bits::apply(Primitive::Round(rounding), self.width(), [self])
    }

    /// A transcendental function, to within an ulp.
    pub fn real(self, function: RealFunction) -> Bits {
        Bits::apply(Primitive::Real(function), self.width(), [self])
    }

    /// This float times two to the power of a signed integer of any width, rounded once.
    pub fn ldexp(self, exponent: Bits) -> Bits {
        let wide = exponent.sext(exponent.width().max(32));
        let clamped = wide.smax(-4096).smin(4096).sext(32);
        Bits::apply(Primitive::Scale, self.width(), [self, clamped])
    }

    /// The 32-bit exponent that leaves a magnitude in [0.5, 1); zero for zero, infinity and NaN.
    pub fn frexp_exponent(self) -> Bits {
        let fraction = fraction_bits(self.width());
        let bias = (1u32 << (self.width() - fraction - 2)) - 2;
        let normal = self.biased_exponent().zext(32) - bias;
        let denormal = -self.extract(0, fraction).leading_zeros().zext(32) - bias;
        let exponent = self.is_denormal().select(denormal, normal);
        (self.is_finite() & !self.is_zero()).select(exponent, 0)
    }

    /// The float in [0.5, 1) that goes with [`Bits::frexp_exponent`].
    pub fn frexp_mantissa(self) -> Bits {
        self.ldexp(-self.frexp_exponent())
    }

    /// The nearest float of another width.
    pub fn convert_float(self, width: u32) -> Bits {
        Bits::apply(Primitive::ConvertFloat, width, [self])
    }

    /// The float nearest to this signed integer.
    pub fn signed_to_float(self, width: u32) -> Bits {
        Bits::apply(Primitive::SignedToFloat, width, [self])
    }

    /// The float nearest to this unsigned integer.
    pub fn unsigned_to_float(self, width: u32) -> Bits {
        Bits::apply(Primitive::UnsignedToFloat, width, [self])
    }

    /// Truncates to a signed integer, saturating; zero for NaN.
    pub fn float_to_signed(self, width: u32) -> Bits {
        Bits::apply(Primitive::FloatToSigned, width, [self])
    }

    /// Truncates to an unsigned integer, saturating; zero for NaN.
    pub fn float_to_unsigned(self, width: u32) -> Bits {
        Bits::apply(Primitive::FloatToUnsigned, width, [self])
    }

    /// The sign flipped.
    pub fn fneg(self) -> Bits {
        self ^ Bits::sign_mask(self.width())
    }

    /// The sign cleared.
    pub fn fabs(self) -> Bits {
        self & !Bits::sign_mask(self.width())
    }

    /// The exponent field.
    pub fn biased_exponent(self) -> Bits {
        let fraction = fraction_bits(self.width());
        self.extract(fraction, self.width() - fraction - 1)
    }

    /// Whether this is neither an infinity nor a NaN.
    pub fn is_finite(self) -> Bits {
        self.biased_exponent().differs(-1)
    }

    fn has_fraction(self) -> Bits {
        self.extract(0, fraction_bits(self.width())).differs(0)
    }

    /// Whether this is a NaN of either kind.
    pub fn is_nan(self) -> Bits {
        !self.is_finite() & self.has_fraction()
    }

    /// Whether this is a signalling NaN.
    pub fn is_signalling(self) -> Bits {
        self.is_nan() & !self.bit(fraction_bits(self.width()) - 1)
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> Bits {
        !self.is_finite() & !self.has_fraction()
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> Bits {
        self.fabs().equals(0)
    }

    /// Whether this lies between zero and the least normal magnitude.
    pub fn is_denormal(self) -> Bits {
        self.biased_exponent().equals(0) & self.has_fraction()
    }

    /// The one bit of `llvm.is.fpclass`'s ten-bit mask that describes this float.
    pub fn float_class(self) -> Bits {
        let by_sign = |negative: u32, positive: u32| {
            self.sign().select(Bits::new(10, 1 << negative), 1u32 << positive)
        };
        let nan = self.is_signalling().select(Bits::new(10, 1), 2);
        let small = self.is_zero().select(by_sign(5, 6), by_sign(4, 7));
        let finite = self.biased_exponent().equals(0).select(small, by_sign(3, 8));
        self.is_nan().select(nan, self.is_finite().select(finite, by_sign(2, 9)))
    }

    /// A NaN with its quiet bit set; anything else unchanged.
    pub fn quieted(self) -> Bits {
        self.is_nan().select(self | (1u64 << (fraction_bits(self.width()) - 1)), self)
    }

    /// A denormal as the zero of its sign; anything else unchanged.
    pub fn flushed(self) -> Bits {
        self.is_denormal().select(self & Bits::sign_mask(self.width()), self)
    }
}
