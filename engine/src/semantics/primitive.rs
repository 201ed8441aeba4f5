//! The primitives: the few operations that every meaning is built from, and that the prover
//! translates for the solver. This module takes one with known operands, and gives its result.

use super::float::{decode, encode, fused_multiply_add, scale};

/// The direction in which a float is rounded to an integral one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// To nearest, ties to even.
    NearestEven,
    /// To nearest, ties away from zero.
    NearestAway,
    /// Toward zero.
    TowardZero,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
}

/// A transcendental function. The prover knows nothing of one but that it is a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RealFunction {
    /// e to the x.
    Exp,
    /// 2 to the x.
    Exp2,
    /// 10 to the x.
    Exp10,
    /// The natural logarithm.
    Log,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// The sine of radians.
    Sin,
    /// The cosine of radians.
    Cos,
    /// The sine of whole turns.
    SinTurns,
    /// The cosine of whole turns.
    CosTurns,
    /// The reciprocal of the square root.
    Rsqrt,
}

impl RealFunction {
    fn at(self, x: f64) -> f64 {
        let radians = || (x % 1.0) * std::f64::consts::TAU;
        match self {
            RealFunction::Exp => x.exp(),
            RealFunction::Exp2 => x.exp2(),
            RealFunction::Exp10 => 10f64.powf(x),
            RealFunction::Log => x.ln(),
            RealFunction::Log2 => x.log2(),
            RealFunction::Log10 => x.log10(),
            RealFunction::Sin => x.sin(),
            RealFunction::Cos => x.cos(),
            RealFunction::SinTurns => radians().sin(),
            RealFunction::CosTurns => radians().cos(),
            RealFunction::Rsqrt => 1.0 / x.sqrt(),
        }
    }
}

/// A total operation on bit vectors. The integer ones agree with SMT-LIB, division by zero included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    /// An unknown; it has no operands.
    Variable,
    /// A function of any number of operands that is known by this hash of its name alone.
    Unknown(u32),
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    UMulHigh,
    SMulHigh,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Equal,
    ULess,
    SLess,
    Select,
    Extract {
        low: u8,
    },
    Concat,
    ZeroExtend,
    SignExtend,
    CountOnes,
    LeadingZeros,
    ReverseBits,
    FAdd,
    FMul,
    FDiv,
    FRem,
    Pow,
    Fma,
    Sqrt,
    FLess,
    FEqual,
    Round(Rounding),
    Real(RealFunction),
    /// A float and a 32-bit exponent of magnitude at most 4096.
    Scale,
    ConvertFloat,
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
}

impl Primitive {
    /// Whether the first two operands may change places.
    pub(crate) fn commutes(self) -> bool {
        use Primitive::*;
        matches!(self, Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | Equal)
            || matches!(self, FAdd | FMul | Fma | FEqual)
    }

    /// The result, `to` bits wide, when the first operand is `from` bits wide.
    #[inline(always)]
    pub(crate) fn compute(self, [a, b, c]: [u128; 3], from: u32, to: u32) -> u128 {
        let signed = |value: u128| ((value << (128 - from)) as i128) >> (128 - from);
        let float = |bits: u128| decode(bits, from);
        match self {
            Primitive::Variable | Primitive::Unknown(_) | Primitive::ZeroExtend => a,
            Primitive::Add => a.wrapping_add(b),
            Primitive::Sub => a.wrapping_sub(b),
            Primitive::Mul => a.wrapping_mul(b),
            Primitive::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            Primitive::URem => a.checked_rem(b).unwrap_or(a),
            Primitive::SDiv if b == 0 => [u128::MAX, 1][usize::from(signed(a) < 0)],
            Primitive::SDiv => signed(a).wrapping_div(signed(b)) as u128,
            Primitive::SRem if b == 0 => a,
            Primitive::SRem => signed(a).wrapping_rem(signed(b)) as u128,
            Primitive::UMulHigh => high_product(a, b, from),
            Primitive::SMulHigh => high_product(a, b, from)
                .wrapping_sub(if signed(a) < 0 { b } else { 0 })
                .wrapping_sub(if signed(b) < 0 { a } else { 0 }),
            Primitive::And => a & b,
            Primitive::Or => a | b,
            Primitive::Xor => a ^ b,
            Primitive::Shl | Primitive::LShr if b >= from.into() => 0,
            Primitive::Shl => a << b,
            Primitive::LShr => a >> b,
            Primitive::AShr => (signed(a) >> b.min(127)) as u128,
            Primitive::Equal => (a == b).into(),
            Primitive::ULess => (a < b).into(),
            Primitive::SLess => (signed(a) < signed(b)).into(),
            Primitive::Select => [c, b][a as usize],
            Primitive::Extract { low } => a >> low,
            Primitive::Concat => (a << (to - from)) | b,
            Primitive::SignExtend => signed(a) as u128,
            Primitive::CountOnes => a.count_ones().into(),
            Primitive::LeadingZeros => (a.leading_zeros() - (128 - from)).into(),
            Primitive::ReverseBits => a.reverse_bits() >> (128 - from),
            Primitive::FAdd => encode(float(a) + float(b), to),
            Primitive::FMul => encode(float(a) * float(b), to),
            Primitive::FDiv => encode(float(a) / float(b), to),
            Primitive::FRem => encode(float(a) % float(b), to),
            Primitive::Pow => encode(float(a).powf(float(b)), to),
            Primitive::Fma => fused_multiply_add([a, b, c], to),
            Primitive::Sqrt => encode(float(a).sqrt(), to),
            Primitive::FLess => (float(a) < float(b)).into(),
            Primitive::FEqual => (float(a) == float(b)).into(),
            Primitive::Round(rounding) => encode(round(float(a), rounding), to),
            Primitive::Real(function) => encode(function.at(float(a)), to),
            Primitive::Scale => scale(a, (b as i32).into(), to),
            Primitive::ConvertFloat => encode(float(a), to),
            // Going through a double would round twice.
            Primitive::SignedToFloat if to == 32 => (signed(a) as f32).to_bits().into(),
            Primitive::UnsignedToFloat if to == 32 => (a as f32).to_bits().into(),
            Primitive::SignedToFloat => encode(signed(a) as f64, to),
            Primitive::UnsignedToFloat => encode(a as f64, to),
            Primitive::FloatToSigned => {
                let most = i128::MAX >> (128 - to);
                (float(a) as i128).clamp(!most, most) as u128
            }
            Primitive::FloatToUnsigned => (float(a) as u128).min(super::bits::mask(to)),
        }
    }
}

fn high_product(a: u128, b: u128, width: u32) -> u128 {
    let (low, high) = a.carrying_mul(b, 0);
    if width == 128 { high } else { (high << (128 - width)) | (low >> width) }
}

fn round(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::NearestEven => value.round_ties_even(),
        Rounding::NearestAway => value.round(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
}
