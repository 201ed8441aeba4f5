//! Conversions between floats and the four kinds of 8-bit float.
//!
//! The intrinsics say only whether a float has three bits of fraction or two. The chip decides the
//! rest, so preparation turns them into these ops, which name the `Fp8` format by its number.

use eggfold_engine::op_prelude::*;

/// A format of 8-bit floats. Those with an unsigned zero have a bias that is one greater, and
/// their only NaN in the place of -0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fp8 {
    E4M3,
    E5M2,
    E4M3UnsignedZero,
    E5M2UnsignedZero,
}

impl Fp8 {
    const ALL: [Fp8; 4] = [Fp8::E4M3, Fp8::E5M2, Fp8::E4M3UnsignedZero, Fp8::E5M2UnsignedZero];

    pub(crate) fn new(has_wide_exponent: bool, has_unsigned_zero: bool) -> Fp8 {
        Fp8::ALL[usize::from(has_wide_exponent) + 2 * usize::from(has_unsigned_zero)]
    }

    /// What `meaning` gives in the format with this number.
    pub(crate) fn choose(number: Bits, meaning: impl Fn(Fp8) -> Bits) -> Bits {
        let [a, b, c, d] = Fp8::ALL.map(meaning);
        number.bit(1).select(number.bit(0).select(d, c), number.bit(0).select(b, a))
    }

    /// The bits of its fraction, its bias, and the encoding of its greatest number.
    fn shape(self) -> (u32, u32, u32) {
        [(3, 7, 0x7e), (2, 15, 0x7b), (3, 8, 0x7f), (2, 16, 0x7f)][self as usize]
    }

    fn has_unsigned_zero(self) -> bool {
        self as u8 >= 2
    }

    /// The float that the low byte of `bits` stands for.
    pub(crate) fn decode(self, bits: Bits) -> Bits {
        let ((fraction, bias, most), byte) = (self.shape(), bits.zext(8).zext(32));
        let size = byte & 0x7f;
        let normal = (size + ((127 - bias) << fraction)) << (23 - fraction);
        let small = size.unsigned_to_float(32).fmul(0.5f64.powi((bias - 1 + fraction) as i32));
        let number = size.ult(1u32 << fraction).select(small, normal);
        let nan = Bits::float(32, f64::NAN);
        let magnitude = match self {
            Fp8::E5M2 => size
                .ugt(most)
                .select(size.equals(most + 1).select(Bits::float(32, f64::INFINITY), nan), number),
            _ => size.ugt(most).select(nan, number),
        };
        (byte.equals(0x80) & self.has_unsigned_zero())
            .select(nan, magnitude | ((byte & 0x80) << 24))
    }

    /// The byte nearest to a float. A finite one that is too great becomes the greatest number if it
    /// `saturates`, and otherwise infinity or NaN.
    fn encode(self, float: Bits, saturates: bool) -> Bits {
        let ((fraction, bias, most), size, sign) =
            (self.shape(), float.fabs(), (float >> 24) & 0x80);
        let dropped = 23 - fraction;
        let rounded = (size + ((1u32 << (dropped - 1)) - 1) + ((size >> dropped) & 1)) >> dropped;
        let steps = size.fmul(2f64.powi((bias - 1 + fraction) as i32)).round(Rounding::NearestEven);
        let is_small = size.ult((128 - bias) << 23);
        let code =
            is_small.select(steps.float_to_unsigned(32), rounded - ((127 - bias) << fraction));
        let (nan, infinity) = match self {
            Fp8::E4M3 => (sign | 0x7f, sign | 0x7f),
            Fp8::E5M2 => (sign | 0x7e, sign | 0x7c),
            _ => (Bits::new(32, 0x80), Bits::new(32, 0x80)),
        };
        let beyond = (float.is_finite() & saturates).select(sign | most, infinity);
        let number = (code.equals(0) & self.has_unsigned_zero()).select(code, sign | code);
        float.is_nan().select(nan, code.ugt(most).select(beyond, number)).zext(8)
    }

    /// Two floats as the bytes of a 16-bit integer, each first divided by the power of two of any `scale`.
    pub(crate) fn pack(self, floats: [Bits; 2], scale: Option<Bits>, saturates: bool) -> Bits {
        let [low, high] = floats;
        self.encode(scaled(high, scale, true), saturates)
            .concat(self.encode(scaled(low, scale, true), saturates))
    }

    /// The two low bytes as a pair of floats, each multiplied by the power of two of any `scale`.
    pub(crate) fn unpack(self, bytes: Bits, scale: Option<Bits>) -> Bits {
        scaled(self.decode(bytes >> 8), scale, false).concat(scaled(
            self.decode(bytes),
            scale,
            false,
        ))
    }
}

/// Only the exponent of a scale counts. One that is not finite gives NaN.
fn scaled(float: Bits, scale: Option<Bits>, divides: bool) -> Bits {
    let Some(scale) = scale else { return float };
    let exponent = scale.biased_exponent().zext(32) - 127;
    let product = float.ldexp(if divides { -exponent } else { exponent });
    // A finite quotient stays finite, so that it can saturate.
    let overflows = product.is_infinite() & float.is_finite() & divides;
    scale.is_finite().select(overflows.select(product - 1, product), Bits::float(32, f64::NAN))
}

/// Two floats as 8-bit floats. It reads the bit of the mode register that makes it saturate.
#[op(effect = Reads, immediates = [format])]
pub fn pack_fp8(low: F32, high: F32, format: I32) -> I16 {}

/// The same after dividing each by the power of two of `scale`.
#[op(effect = Reads, immediates = [format])]
pub fn pack_scaled_fp8(low: F32, high: F32, scale: F32, format: I32) -> I16 {}

/// The low byte as a float.
#[op(immediates = [format])]
pub fn fp8_to_float(bytes: I32, format: I32) -> F32 {
    Fp8::choose(format, |it| it.decode(bytes))
}

/// Two bytes as a pair of floats.
#[op(immediates = [format])]
pub fn unpack_fp8(bytes: I16, format: I32) -> I64 {
    Fp8::choose(format, |it| it.unpack(bytes, None))
}

/// The same, with each multiplied by the power of two of `scale`.
#[op(immediates = [format])]
pub fn unpack_scaled_fp8(bytes: I16, scale: F32, format: I32) -> I64 {
    Fp8::choose(format, |it| it.unpack(bytes, Some(scale)))
}
