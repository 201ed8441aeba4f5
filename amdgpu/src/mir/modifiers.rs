//! The fields of an instruction that are not operands.

use super::Policy;
use crate::subtarget::{Feature, Subtarget};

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
    /// The byte offset of a memory access.
    pub offset: i32,
    /// The byte offset of the second element of a two-element LDS access.
    pub offset1: i32,
    /// The form of a vector instruction.
    pub encoding: Encoding,
    /// The fields of an export.
    pub export: Export,
    /// It issues together with the next instruction, and both read before either writes.
    pub dual: bool,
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

/// The fields of a data-parallel primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dpp {
    /// Which lane each lane reads.
    pub control: DppControl,
    /// The rows of 16 lanes that are written.
    pub row_mask: u8,
    /// The banks of 4 lanes, in each row, that are written.
    pub bank_mask: u8,
    /// A lane without a valid source reads zero. Otherwise it is not written.
    pub bound_ctrl: bool,
}

/// Which lane each lane reads, as the `dpp_ctrl` field encodes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DppControl(pub u16);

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

/// Bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HardwareField {
    /// The register's number.
    pub register: u8,
    /// The lowest bit.
    pub offset: u8,
    /// How many bits.
    pub width: u8,
}

impl HardwareField {
    /// The whole mode register.
    pub(crate) const MODE: HardwareField = HardwareField::whole(1);
    /// The halves of the scratch base.
    pub(crate) const FLAT_SCRATCH: [HardwareField; 2] =
        [HardwareField::whole(20), HardwareField::whole(21)];

    /// All of a register.
    pub(crate) const fn whole(register: u8) -> HardwareField {
        HardwareField { register, offset: 0, width: 32 }
    }

    /// The constant operand that names it.
    pub(crate) const fn bits(self) -> u64 {
        self.register as u64 | (self.offset as u64) << 6 | (self.width as u64 - 1) << 11
    }

    /// The field that a constant operand names.
    pub(crate) const fn from_bits(bits: u64) -> HardwareField {
        let (offset, width) = ((bits >> 6 & 31) as u8, (bits >> 11 & 31) as u8 + 1);
        HardwareField { register: (bits & 63) as u8, offset, width }
    }
}

/// How many operations `s_waitcnt` lets stay outstanding, on each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    /// Vector memory.
    pub vm: u8,
    /// Exports.
    pub exp: u8,
    /// LDS and scalar memory.
    pub lgkm: u8,
}

impl Counts {
    /// The count that waits for nothing.
    pub(crate) const ANY: u8 = u8::MAX;
    /// Waits for nothing.
    pub(crate) const NONE: Counts = Counts { vm: Counts::ANY, exp: Counts::ANY, lgkm: Counts::ANY };

    /// The constant operand that stands for it, which is the same on every chip.
    pub(crate) const fn bits(self) -> u64 {
        u32::from_le_bytes([self.vm, self.exp, self.lgkm, 0]) as u64
    }

    /// What a constant operand stands for.
    pub(crate) const fn from_bits(bits: u64) -> Counts {
        let [vm, exp, lgkm, ..] = bits.to_le_bytes();
        Counts { vm, exp, lgkm }
    }
}

impl DppControl {
    /// Whether the chip has this control.
    pub(crate) fn exists_on(self, subtarget: &Subtarget) -> bool {
        subtarget.has(match self.0 {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => {
                Feature::Dpp
            }
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => Feature::DppBroadcasts,
            0x150..=0x16f => Feature::DppRowShare,
            _ => return false,
        })
    }

    /// The lane that `lane` reads in a wave of 64, if there is one.
    pub(crate) fn source_lane(self, lane: u32) -> Option<u32> {
        let (control, row, column) = (u32::from(self.0), lane & !15, lane & 15);
        let count = control & 15;
        match control {
            0..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
            0x100..=0x10f => (column + count < 16).then_some(lane + count),
            0x110..=0x11f => column.checked_sub(count).map(|column| row + column),
            0x120..=0x12f => Some(row + (column + 16 - count) % 16),
            0x130 => (lane < 63).then_some(lane + 1),
            0x134 => Some((lane + 1) % 64),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + 63) % 64),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row + count),
            0x160..=0x16f => Some(lane ^ count),
            _ => None,
        }
    }
}
