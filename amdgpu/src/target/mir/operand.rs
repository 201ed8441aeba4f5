//! Registers and the other things that an instruction reads: constants, blocks and symbols. A
//! register operand is a run of consecutive 32-bit registers, physical or virtual.

use super::Bank;
use crate::target::subtarget::Subtarget;

/// A set of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum File {
    /// Scalar registers. `vcc`, `exec`, `m0` and the like lie above the numbered ones.
    Sgpr,
    /// Vector registers. The accumulator registers, where there are any, follow the 256 others.
    Vgpr,
    /// The scalar condition code.
    Scc,
    /// Values that will be given SGPRs.
    VirtualSgpr,
    /// Values that will be given VGPRs.
    VirtualVgpr,
}

/// A run of 32-bit registers: a tuple is a run, and part of a tuple is a narrower run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reg {
    /// The set that it is from.
    pub file: File,
    /// The first register.
    pub index: u32,
    /// How many there are.
    pub count: u8,
}

impl Reg {
    /// Both halves of the vector condition code.
    pub(crate) const VCC: Reg = Reg::sgprs(106, 2);
    /// The scratch base, where it is a register.
    pub(crate) const FLAT_SCRATCH: Reg = Reg::sgprs(108, 2);
    /// The flat address of LDS.
    pub(crate) const SHARED_BASE: Reg = Reg::sgprs(112, 2);
    /// The flat address of scratch.
    pub(crate) const PRIVATE_BASE: Reg = Reg::sgprs(114, 2);
    /// One of the trap handler's temporaries, which only a privileged wave can write.
    pub(crate) const TTMP2: Reg = Reg::sgprs(118, 1);
    /// Where hardware puts the workgroup's y and z, 16 bits each, on the chips that do.
    pub(crate) const TTMP7: Reg = Reg::sgprs(116, 1);
    /// Its bits 25 to 29 number the wave in its workgroup there.
    pub(crate) const TTMP8: Reg = Reg::sgprs(117, 1);
    /// And the workgroup's x.
    pub(crate) const TTMP9: Reg = Reg::sgprs(119, 1);
    /// Reads as zero and discards writes, at a count of one or two.
    pub(crate) const NULL: Reg = Reg::sgprs(120, 1);
    /// The index and LDS limit register.
    pub(crate) const M0: Reg = Reg::sgprs(124, 1);
    /// Both halves of the execution mask.
    pub(crate) const EXEC: Reg = Reg::sgprs(126, 2);
    /// The scalar condition code.
    pub(crate) const SCC: Reg = Reg { file: File::Scc, index: 0, count: 1 };

    /// A run of physical SGPRs.
    pub(crate) const fn sgprs(index: u32, count: u8) -> Reg {
        Reg { file: File::Sgpr, index, count }
    }

    /// A run of physical VGPRs.
    pub(crate) const fn vgprs(index: u32, count: u8) -> Reg {
        Reg { file: File::Vgpr, index, count }
    }

    /// The index of `a0` among the vector registers.
    pub(crate) const FIRST_ACCUMULATOR: u32 = 256;

    /// A run of accumulator registers.
    pub(crate) const fn accumulators(index: u32, count: u8) -> Reg {
        Reg::vgprs(Reg::FIRST_ACCUMULATOR + index, count)
    }

    /// Whether it is an accumulator register.
    #[inline]
    pub(crate) const fn is_accumulator(self) -> bool {
        matches!(self.file, File::Vgpr) && self.index >= Reg::FIRST_ACCUMULATOR
    }

    /// As much of `vcc` as a lane mask fills.
    pub(crate) const fn vcc(subtarget: &Subtarget) -> Reg {
        Reg::VCC.slice(0, subtarget.mask_registers())
    }

    /// As much of `exec` as a lane mask fills.
    pub(crate) const fn exec(subtarget: &Subtarget) -> Reg {
        Reg::EXEC.slice(0, subtarget.mask_registers())
    }

    /// `count` of its registers, from the one at `offset`.
    pub(crate) const fn slice(self, offset: u32, count: u8) -> Reg {
        Reg { file: self.file, index: self.index + offset, count }
    }

    /// One of its registers.
    pub(crate) const fn unit(self, offset: u32) -> Reg {
        self.slice(offset, 1)
    }

    /// The index after its last register.
    pub(crate) const fn end(self) -> u32 {
        self.index + self.count as u32
    }

    /// Whether the two runs share a register.
    #[inline]
    pub(crate) fn overlaps(self, other: Reg) -> bool {
        self.file == other.file && self.index < other.end() && other.index < self.end()
    }

    /// Whether it is a VGPR, physical or virtual.
    #[inline]
    pub(crate) const fn is_vector(self) -> bool {
        matches!(self.file, File::Vgpr | File::VirtualVgpr)
    }

    /// Whether it is an SGPR, physical or virtual.
    #[inline]
    pub(crate) const fn is_scalar(self) -> bool {
        matches!(self.file, File::Sgpr | File::VirtualSgpr)
    }

    /// Whether it is `scc`, physical or virtual.
    #[inline]
    pub(crate) const fn is_scc(self) -> bool {
        matches!(self.file, File::Scc)
    }

    /// Whether it awaits allocation.
    #[inline]
    pub(crate) const fn is_virtual(self) -> bool {
        matches!(self.file, File::VirtualSgpr | File::VirtualVgpr)
    }

    /// Whether it is one of the named SGPRs, such as `vcc`.
    pub(crate) const fn is_special(self) -> bool {
        matches!(self.file, File::Sgpr) && self.index >= Reg::VCC.index
    }

    /// Whether it is `null`.
    pub(crate) const fn is_null(self) -> bool {
        matches!(self.file, File::Sgpr) && self.index == Reg::NULL.index
    }

    /// What the index of such a run must be a multiple of.
    #[inline]
    pub(crate) fn alignment(self, subtarget: &Subtarget) -> u32 {
        Bank::of(self).map_or(1, |bank| bank.alignment(subtarget).of(self.count))
    }
}

/// A block's position in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(pub u32);

impl BlockId {
    /// The position.
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name's position in [`Function::symbols`](super::Function::symbols).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(pub u32);

/// Which bits of a symbol's address a literal holds.
///
/// The relative ones count from the literal itself. After `s_getpc_b64`, the `s_add_u32` takes an
/// addend of 4 and the `s_addc_u32` one of 12, and the three must be adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Relocation {
    /// The low half of the distance.
    Rel32Lo,
    /// The high half of the distance.
    Rel32Hi,
    /// The low half of the distance to a table entry that holds the address.
    GotRel32Lo,
    /// The high half of that distance.
    GotRel32Hi,
    /// The low half of the address.
    Abs32Lo,
    /// The high half of the address.
    Abs32Hi,
}

/// What an instruction reads. Its `neg` and `abs` are bits of [`Modifiers`](super::Modifiers).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// Nothing: an empty slot.
    #[default]
    Off,
    /// Registers.
    Reg(Reg),
    /// Bits, of which those beyond the operand's width do not count.
    /// [`Ty::constant_kind`](crate::target::isa::Ty::constant_kind) says what they take to encode.
    Constant(u64),
    /// A branch target.
    Block(BlockId),
    /// A literal that the linker fills in.
    Symbol {
        /// The global.
        symbol: SymbolId,
        /// Which bits of its address.
        relocation: Relocation,
        /// What is added to the address.
        addend: i32,
    },
}

impl Operand {
    /// The registers, if it is any.
    #[inline]
    pub(crate) const fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// The bits, if it is a constant.
    #[inline]
    pub(crate) const fn constant(self) -> Option<u64> {
        match self {
            Operand::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether it is a VGPR.
    #[inline]
    pub(crate) const fn is_vector(self) -> bool {
        matches!(self, Operand::Reg(reg) if reg.is_vector())
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

impl From<BlockId> for Operand {
    fn from(block: BlockId) -> Operand {
        Operand::Block(block)
    }
}
