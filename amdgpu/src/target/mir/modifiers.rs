//! The fields of an instruction that are not operands: source and output modifiers, offsets, cache
//! bits and the choice of encoding. The default of each changes nothing.

use super::{Dpp, LineId, Policy};

/// The fields of an instruction that are not operands. The default changes nothing.
///
/// In each mask, bit `i` belongs to source `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) struct Modifiers {
    /// The sources that are negated, after `abs`; in packed math, their low lanes.
    pub neg: u8,
    /// The sources whose sign is cleared.
    pub abs: u8,
    /// In packed math, the sources whose high lane is negated.
    pub neg_hi: u8,
    /// The 16-bit sources (or low lanes) that come from a register's high half.
    /// [`Modifiers::RESULT_HIGH`] sends the result there.
    pub op_sel: u8,
    /// Where `op_sel_hi` differs from its default. In packed math: the sources whose high lane
    /// comes from the low half. In mixed precision: the sources that are halves.
    pub op_sel_hi_flip: u8,
    /// Limits a float result to [0, 1], or saturates an integer one.
    pub clamp: bool,
    /// Scales a float result. Hardware ignores it in IEEE mode and where denormals are kept.
    pub omod: Omod,
    /// The cache bits of a memory access.
    pub policy: Policy,
    /// What a buffer access's VGPR address means.
    pub buffer: BufferMode,
    /// The byte offset of a memory access, or the controls of a matrix instruction.
    pub offset: i32,
    /// The byte offset of the second element of a two-element LDS access.
    pub offset1: i32,
    /// The form of a vector instruction.
    pub encoding: Encoding,
    /// The fields of an export.
    pub export: Export,
    /// It issues together with the next instruction, and both read before either writes.
    pub dual: bool,
    /// It spills or reloads the value with this number, from 1, among the function's spilled values.
    pub spilled: Option<std::num::NonZeroU16>,
    /// The source line that it came from.
    pub line: LineId,
}

impl Modifiers {
    /// The bit of `op_sel` that belongs to the result.
    pub(crate) const RESULT_HIGH: u8 = 1 << 3;
}

/// The output modifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Omod {
    /// Times one.
    #[default]
    None,
    /// Times two.
    Mul2,
    /// Times four.
    Mul4,
    /// Times a half.
    Div2,
}

/// What the VGPR address of a buffer access holds, if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum BufferMode {
    /// A byte offset.
    #[default]
    Offset,
    /// A record's index.
    Index,
    /// An index, then an offset.
    IndexAndOffset,
    /// A 64-bit address, on gfx7.
    Address64,
}

/// The form of a vector ALU instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    /// The shorter of the next two that is legal, chosen at the end.
    #[default]
    Any,
    /// 32 bits: no modifiers, a VGPR as second source, and `vcc` as any mask.
    E32,
    /// 64 bits.
    E64,
    /// Sub-dword addressing.
    Sdwa(Sdwa),
    /// The first source comes from another lane.
    Dpp(Dpp),
}

/// Part of a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Select {
    /// Bits 0 to 7.
    Byte0,
    /// Bits 8 to 15.
    Byte1,
    /// Bits 16 to 23.
    Byte2,
    /// Bits 24 to 31.
    Byte3,
    /// Bits 0 to 15.
    Word0,
    /// Bits 16 to 31.
    Word1,
    /// All of it.
    #[default]
    Dword,
}

impl Select {
    /// The byte or the half with this lowest bit and width.
    pub(crate) fn of_field(low: u64, width: u64) -> Option<Select> {
        use Select::*;
        let field = (u32::try_from(low).ok()?, u32::try_from(width).ok()?);
        [Byte0, Byte1, Byte2, Byte3, Word0, Word1].into_iter().find(|it| it.field() == field)
    }

    /// Its lowest bit and its width.
    pub(crate) const fn field(self) -> (u32, u32) {
        [(0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32)][self as usize]
    }
}

/// What becomes of the bits of the destination that SDWA does not select.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Unused {
    /// They are cleared.
    #[default]
    Pad,
    /// Those below are cleared, and those above copy the sign.
    Sext,
    /// They stay.
    Preserve,
}

/// The fields of sub-dword addressing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sdwa {
    /// Where the result goes.
    pub result: Select,
    /// What becomes of the rest.
    pub unused: Unused,
    /// Where the sources come from.
    pub sources: [Select; 2],
    /// The sources that are sign-extended, not zero-extended.
    pub sext: u8,
}

/// The fields of an export.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Export {
    /// The target, as `llvm.amdgcn.exp` numbers them.
    pub target: u8,
    /// It is the last export of its kind.
    pub done: bool,
    /// The sources are `a, a, b, b`, and each register holds two halves.
    pub compressed: bool,
    /// `exec` is the mask of valid pixels.
    pub valid_mask: bool,
}

impl Export {
    /// The `fields` operand of [`export_words`](crate::target::ops::export_words()), with a bit of
    /// `enabled` for each lane that is sent.
    pub(crate) fn bits(self, enabled: u8) -> u32 {
        u32::from(self.target)
            | u32::from(enabled & 0xf) << 8
            | u32::from(self.done) << 12
            | u32::from(self.valid_mask) << 13
            | u32::from(self.compressed) << 14
    }

    /// Also gives the mask of enabled lanes.
    pub(crate) fn from_bits(bits: u64) -> (Export, u8) {
        let [done, valid_mask, compressed] = [12, 13, 14].map(|index| bits >> index & 1 == 1);
        (Export { target: bits as u8, done, compressed, valid_mask }, (bits >> 8) as u8 & 0xf)
    }
}
