//! The types of ALU operands, and how a constant of each type is encoded. It takes a constant's
//! bits, and says whether it is an inline constant, needs a literal, or must be put in registers.

use eggfold_engine::ir::Type;

use crate::target::subtarget::{Feature, Subtarget};

/// The type of an ALU operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Ty {
    /// There is none.
    Void,
    /// `scc`, or a lane's bit of a mask.
    Bit,
    /// A 16-bit integer.
    I16,
    /// A half.
    F16,
    /// Two 16-bit integers.
    I16x2,
    /// Two halves.
    F16x2,
    /// 32 bits that are not a float.
    I32,
    /// A float.
    F32,
    /// Two floats.
    F32x2,
    /// 64 bits that are not a double.
    I64,
    /// A double.
    F64,
}

/// What a constant takes to encode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstantKind {
    /// Nothing: it has an operand code of its own.
    Inline,
    /// A 32-bit literal after the instruction, which is a read of the constant bus.
    Literal,
    /// It does not fit a literal, and must be put in registers.
    TooWide,
}

/// A float that has an operand code.
pub(crate) struct InlineFloat {
    pub(crate) text: &'static str,
    /// Its code in a source field.
    pub(crate) code: u32,
    half: u16,
    single: u32,
    double: u64,
}

const fn inline(text: &'static str, code: u32, half: u16, value: f64) -> InlineFloat {
    InlineFloat { text, code, half, single: (value as f32).to_bits(), double: value.to_bits() }
}

/// 1/(2π) comes last, as not every chip has it.
pub(crate) static INLINE_FLOATS: [InlineFloat; 9] = [
    inline("1.0", 242, 0x3c00, 1.0),
    inline("-1.0", 243, 0xbc00, -1.0),
    inline("0.5", 240, 0x3800, 0.5),
    inline("-0.5", 241, 0xb800, -0.5),
    inline("2.0", 244, 0x4000, 2.0),
    inline("-2.0", 245, 0xc000, -2.0),
    inline("4.0", 246, 0x4400, 4.0),
    inline("-4.0", 247, 0xc400, -4.0),
    inline("0.15915494309189532", 248, 0x3118, f64::from_bits(0x3fc4_5f30_6dc9_c882)),
];

impl InlineFloat {
    /// What an operand of this type reads for it.
    pub(crate) fn bits(&self, ty: Ty) -> u64 {
        match ty {
            Ty::F16 | Ty::F16x2 => self.half.into(),
            Ty::I64 | Ty::F64 => self.double,
            _ => self.single.into(),
        }
    }
}

impl Ty {
    /// Its width; that of both lanes for a pair.
    pub(crate) const fn bits(self) -> u32 {
        match self {
            Ty::Void => 0,
            Ty::Bit => 1,
            Ty::I16 | Ty::F16 => 16,
            Ty::I16x2 | Ty::F16x2 | Ty::I32 | Ty::F32 => 32,
            Ty::F32x2 | Ty::I64 | Ty::F64 => 64,
        }
    }

    /// The width of one lane.
    pub(crate) const fn lane_bits(self) -> u32 {
        if self.is_packed() { self.bits() / 2 } else { self.bits() }
    }

    /// How many registers hold it. A `Bit` is taken for a lane mask.
    pub(crate) const fn registers(self, subtarget: &Subtarget) -> u8 {
        match self {
            Ty::Bit => subtarget.mask_registers(),
            _ => self.bits().div_ceil(32) as u8,
        }
    }

    /// Whether it is a float or a pair of them.
    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Ty::F16 | Ty::F16x2 | Ty::F32 | Ty::F32x2 | Ty::F64)
    }

    /// Whether it is a pair.
    pub(crate) const fn is_packed(self) -> bool {
        matches!(self, Ty::I16x2 | Ty::F16x2 | Ty::F32x2)
    }

    /// The IR type of one lane.
    pub(crate) const fn element(self) -> Type {
        match self {
            Ty::Void => Type::VOID,
            Ty::I16x2 => Type::I16,
            Ty::F16x2 => Type::F16,
            Ty::F32x2 => Type::F32,
            _ if self.is_float() => Type::float(self.bits()),
            _ => Type::int(self.bits()),
        }
    }

    /// A constant's value as a signed integer of this width. A mask has 64 bits.
    #[inline]
    pub(crate) const fn signed(self, bits: u64) -> i64 {
        match self.bits() {
            16 => bits as i16 as i64,
            32 => bits as i32 as i64,
            _ => bits as i64,
        }
    }

    #[inline]
    pub(crate) fn inline_float(self, bits: u64, subtarget: &Subtarget) -> Option<&'static str> {
        let lacks_halves = self == Ty::F16 && !subtarget.has(Feature::Alu16);
        if lacks_halves || matches!(self, Ty::I16 | Ty::I16x2 | Ty::Bit) {
            return None;
        }
        let bits = bits & (u64::MAX >> (64 - self.bits().max(1)));
        let known = INLINE_FLOATS.len() - usize::from(!subtarget.has(Feature::InlineInv2Pi));
        INLINE_FLOATS[..known].iter().find(|float| float.bits(self) == bits).map(|float| float.text)
    }

    /// The inline constant that both lanes of a pair equal, if they do.
    pub(crate) fn inline_splat(self, bits: u64, subtarget: &Subtarget) -> Option<u64> {
        if self == Ty::F32x2 {
            let low = bits & 0xffff_ffff;
            let is_inline = low <= 64 || Ty::F32.inline_float(low, subtarget).is_some();
            return (low == bits >> 32 && is_inline).then_some(low);
        }
        let lane = if self == Ty::F16x2 { Ty::F16 } else { Ty::I16 };
        let is_splat = self.is_packed() && bits as u16 == (bits >> 16) as u16;
        (is_splat && lane.constant_kind(bits, subtarget) == ConstantKind::Inline).then(|| {
            let small = (-16..=64).contains(&lane.signed(bits));
            if small { u64::from(lane.signed(bits) as u32) } else { bits & 0xffff }
        })
    }

    /// What a constant operand of this type takes to encode.
    #[inline]
    pub(crate) fn constant_kind(self, bits: u64, subtarget: &Subtarget) -> ConstantKind {
        let inline = (-16..=64).contains(&self.signed(bits))
            || self.inline_float(bits, subtarget).is_some()
            || self.is_packed() && self.inline_splat(bits, subtarget).is_some();
        match self {
            Ty::F16 if !subtarget.has(Feature::Alu16) => ConstantKind::Literal,
            _ if inline => ConstantKind::Inline,
            // A double's literal is its high half. An integer's is extended with zeros or with its
            // sign, depending on the instruction, so only values on which those agree are taken.
            Ty::F64 if bits as u32 != 0 || (-16..=64).contains(&(bits as i64 >> 32)) => {
                ConstantKind::TooWide
            }
            Ty::F32x2 => ConstantKind::TooWide,
            Ty::I64 | Ty::Bit if bits >> 31 != 0 => ConstantKind::TooWide,
            _ => ConstantKind::Literal,
        }
    }
}
