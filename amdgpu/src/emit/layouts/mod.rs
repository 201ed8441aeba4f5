//! Where each encoding keeps its fields, on each generation. The encoder and the decoder both read
//! these tables, so a new generation's encodings are new rows here.
//!
//! [`Fields`] holds an instruction's fields by name, and a [`Layout`] turns those into bits and back.

#[rustfmt::skip]
mod tables;

use std::ops::{Index, IndexMut};

use crate::target::isa::{Code, Family};
use crate::target::mir::{Counts, File, Reg};
use crate::target::subtarget::{Feature, Generation, Subtarget};

// The codes of a source field, beside those of the scalar registers and the inline floats.
/// The integers from 0 to 64 start here, and those from -1 to -16 follow.
pub(super) const ZERO: u32 = 128;
/// The next word has the fields of sub-dword addressing.
pub(super) const SDWA: u32 = 249;
/// The next word has the fields of a data-parallel primitive.
pub(super) const DPP: u32 = 250;
/// The next word is the constant.
pub(super) const LITERAL: u32 = 255;
pub(super) const FIRST_VGPR: u32 = 256;
/// The code of -1, by which gfx12 names the workgroup's barrier.
pub(super) const MINUS_ONE: u32 = ZERO + 65;
/// In the scalar address of a flat instruction: there is none, where `null` does not say so.
pub(super) const NO_ADDRESS: u32 = 0x7f;

/// A field of an instruction. A mask has a bit for each source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Op,
    Dst,
    /// The lane mask that an instruction writes beside its result, or an SDWA comparison's result.
    MaskDst,
    /// An SDWA comparison writes `MaskDst`, not `vcc`.
    HasMaskDst,
    Src0,
    Src1,
    Src2,
    Src3,
    Immediate,
    Neg,
    Abs,
    NegHi,
    OpSel,
    OpSelHi,
    Clamp,
    Omod,
    DstSelect,
    DstUnused,
    Select0,
    Select1,
    Sext,
    /// The mask of an SDWA instruction's sources that are not VGPRs.
    Scalars,
    Control,
    BoundCtrl,
    BankMask,
    RowMask,
    // The second half of a dual-issue instruction, whose sources are `Src2` and `Src3`.
    SecondOp,
    SecondDst,
    Vaddr,
    Saddr,
    Soffset,
    Data0,
    Data1,
    Offset,
    HasOffset,
    HasSoffset,
    HasVaddr,
    Offen,
    Idxen,
    Addr64,
    Glc,
    Slc,
    Dlc,
    /// The field of gfx12, or `sc1`.
    Scope,
    /// The data or the result is in accumulator registers.
    Accumulates,
    /// A buffer access of gfx12 has 1 here unless it converts its data.
    IsUntyped,
    Enabled,
    Target,
    Compressed,
    Done,
    ValidMask,
    // The counts of `s_waitcnt`.
    Vm,
    Exp,
    Lgkm,
}

impl Field {
    pub(super) const SOURCES: [Field; 4] = [Field::Src0, Field::Src1, Field::Src2, Field::Src3];
}

/// The fields that hold a matrix instruction's controls, and say which of its operands are in
/// accumulator registers.
pub(super) const MATRIX_FIELDS: [Field; 5] =
    [Field::NegHi, Field::OpSel, Field::OpSelHi, Field::Neg, Field::Clamp];

/// A value for each field.
#[derive(Clone)]
pub(super) struct Fields([u32; Field::Lgkm as usize + 1]);

impl Fields {
    pub(super) const ZERO: Fields = Fields([0; _]);
}

impl Index<Field> for Fields {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Fields {
    fn index_mut(&mut self, field: Field) -> &mut u32 {
        &mut self.0[field as usize]
    }
}

/// Says that `width` bits of a field's value, from bit `skipped` on, lie at bit `low` of the
/// instruction. A field may have several such parts.
#[derive(Clone, Copy)]
struct Part {
    field: Field,
    low: u8,
    width: u8,
    skipped: u8,
}

impl Part {
    fn mask(self) -> u128 {
        (1 << self.width) - 1
    }
}

/// One encoding, or the word that extends one.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Its size in 32-bit words.
    pub(super) words: usize,
    /// The bits of the first word that tell it from other encodings, and their values.
    mask: u32,
    marker: u32,
    parts: &'static [&'static [Part]],
}

impl Layout {
    fn parts(&self) -> impl Iterator<Item = Part> {
        self.parts.iter().copied().flatten().copied()
    }

    /// Its bits. Fields that it lacks, and the bits of a value that it has no room for, are dropped.
    pub(super) fn pack(&self, fields: &Fields) -> u128 {
        let place = |it: Part| (u128::from(fields[it.field] >> it.skipped) & it.mask()) << it.low;
        self.parts().fold(self.marker.into(), |bits, part| bits | place(part))
    }

    /// Adds its fields to `fields`, and says whether they account for all the bits that are set.
    pub(super) fn unpack(&self, bits: u128, fields: &mut Fields) -> bool {
        let mut known = u128::from(self.mask);
        for part in self.parts() {
            fields[part.field] |= ((bits >> part.low & part.mask()) as u32) << part.skipped;
            known |= part.mask() << part.low;
        }
        bits & !known == 0
    }

    /// How many bits a field has.
    pub(super) fn width(&self, field: Field) -> u32 {
        self.parts().filter(|part| part.field == field).map(|part| u32::from(part.width)).sum()
    }
}

/// The encodings of a generation.
pub(super) struct Encodings {
    /// Where one marker starts with another, the longer comes first.
    families: &'static [(Family, Layout)],
    /// The 64-bit encoding of a vector instruction that also writes a lane mask.
    pub(super) with_mask: Layout,
    /// What the 64-bit encoding adds to the number of an instruction with one source.
    vop1_base: u16,
    /// Each register that machine code numbers differently, with its code.
    renumbered: &'static [(Reg, u32)],
    /// The operand of `s_waitcnt`.
    counters: Layout,
}

pub(super) use tables::{DPP_WORD, SDWA_COMPARE_WORD, SDWA_WORD};

impl Encodings {
    pub(super) fn of(subtarget: &Subtarget) -> &'static Encodings {
        match subtarget.generation() {
            Generation::Gfx7 => &tables::GFX7,
            Generation::Gfx9 if subtarget.has(Feature::ScopeBits) => &tables::CDNA3,
            Generation::Gfx9 if subtarget.has(Feature::Accumulators) => &tables::CDNA2,
            Generation::Gfx9 => &tables::GFX9,
            Generation::Gfx10 => &tables::GFX10,
            Generation::Gfx11 => &tables::GFX11,
            Generation::Gfx12 => &tables::GFX12,
        }
    }

    pub(super) fn layout(&self, family: Family) -> Option<&Layout> {
        self.families.iter().find(|row| row.0 == family).map(|row| &row.1)
    }

    /// The encoding of the instruction that starts with this word.
    pub(super) fn recognize(&self, word: u32) -> Option<&(Family, Layout)> {
        self.families.iter().find(|(_, layout)| word & layout.mask == layout.marker)
    }

    /// The code of a vector instruction's 64-bit encoding, given that of its 32-bit one.
    pub(super) fn lengthen(&self, code: Code) -> Code {
        let base = match code.family {
            Family::Vopc => 0,
            Family::Vop2 => 256,
            Family::Vop1 => self.vop1_base,
            _ => return code,
        };
        let variant = code.variant.filter(|_| code.family == Family::Vopc);
        Code { family: Family::Vop3, number: base + code.number, variant }
    }

    /// The code of a run's first register in a source field. A field that can hold only VGPRs has
    /// the low eight bits of that. Another field says whether it is an accumulator register.
    pub(super) fn register_code(&self, reg: Reg) -> u32 {
        if reg.file == File::Vgpr {
            return FIRST_VGPR + reg.index % Reg::FIRST_ACCUMULATOR;
        }
        match self.renumbered.iter().find(|(whole, _)| whole.overlaps(reg.unit(0))) {
            Some((whole, code)) => code + reg.index - whole.index,
            None => reg.index,
        }
    }

    /// The run of `count` registers that starts at a code, if machine code has a name for it.
    pub(super) fn register(&self, code: u32, count: u8) -> Option<Reg> {
        let fits = |first: u32, size: u8| {
            code >= first && code + u32::from(count) <= first + u32::from(size)
        };
        if let Some(index) = code.checked_sub(FIRST_VGPR) {
            return Some(Reg::vgprs(index, count)).filter(|reg| reg.end() <= 256);
        }
        let same = [Reg::VCC, Reg::EXEC].map(|reg| (reg, reg.index));
        for &(whole, first) in self.renumbered.iter().chain(&same) {
            if code == first && whole.is_null() {
                return Some(whole);
            } else if fits(first, whole.count) {
                return Some(whole.slice(code - first, count));
            }
        }
        fits(0, Reg::VCC.index as u8).then_some(Reg::sgprs(code, count))
    }

    /// A counter's greatest count waits for nothing.
    fn greatest(&self, counter: Field) -> u32 {
        (1 << self.counters.width(counter)) - 1
    }

    /// The operand of `s_waitcnt` as the chip has it.
    pub(super) fn count_bits(&self, counts: Counts) -> u32 {
        let mut fields = Fields::ZERO;
        for (field, count) in COUNTERS.into_iter().zip([counts.vm, counts.exp, counts.lgkm]) {
            fields[field] = self.greatest(field).min(count.into());
        }
        self.counters.pack(&fields) as u32
    }

    /// What such an operand waits for.
    pub(super) fn counts(&self, bits: u32) -> Counts {
        let mut fields = Fields::ZERO;
        self.counters.unpack(bits.into(), &mut fields);
        let [vm, exp, lgkm] = COUNTERS.map(|field| match fields[field] {
            count if count == self.greatest(field) => Counts::ANY,
            count => count as u8,
        });
        Counts { vm, exp, lgkm }
    }
}

const COUNTERS: [Field; 3] = [Field::Vm, Field::Exp, Field::Lgkm];
