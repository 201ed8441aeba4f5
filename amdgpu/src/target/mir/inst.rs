//! One machine instruction: an opcode, the registers that it writes, its operands and its
//! modifiers. Its methods give the constraints that depend on its form, such as tied operands and
//! literals.

use smallvec::SmallVec;

use super::{Access, BlockId, Encoding, Modifiers, Operand, Reg};
use crate::target::isa::matrix::{Control, Controls};
use crate::target::isa::{
    self, Behaviour, Branch, Class, ConstantKind, Format, Opcode, Part, Traits, Ty,
};
use crate::target::subtarget::{Feature, Subtarget};

/// A machine instruction. [The module](super) gives the order of its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    /// Its row of the instruction table.
    pub opcode: Opcode,
    /// The registers that it writes.
    pub defs: SmallVec<[Reg; 2]>,
    /// What it reads.
    pub uses: SmallVec<[Operand; 4]>,
    /// Its other fields.
    pub modifiers: Modifiers,
}

/// As `SmallVec::from_slice`, but with no call for a copy of a few items.
#[inline]
pub(crate) fn listed<T: Copy, const N: usize>(items: &[T], filler: T) -> SmallVec<[T; N]> {
    if items.len() > N {
        return SmallVec::from_slice(items);
    }
    let padded = std::array::from_fn(|index| items.get(index).copied().unwrap_or(filler));
    SmallVec::from_buf_and_len(padded, items.len())
}

impl Inst {
    /// An instruction without modifiers.
    #[inline]
    pub(crate) fn new(opcode: Opcode, defs: &[Reg], uses: &[Operand]) -> Inst {
        let (defs, uses) = (listed(defs, Reg::SCC), listed(uses, Operand::Off));
        Inst { opcode, defs, uses, modifiers: Modifiers::default() }
    }

    /// Copies registers or a constant of any width; see [`pseudo_copy`](crate::target::isa::pseudo_copy()).
    pub(crate) fn copy(to: Reg, from: impl Into<Operand>) -> Inst {
        Inst::new(Opcode::COPY, &[to], &[from.into()])
    }

    /// Defines registers without giving them a value.
    pub(crate) fn undef(reg: Reg) -> Inst {
        Inst::new(Opcode::UNDEF, &[reg], &[])
    }

    /// An instruction whose one operand is a constant.
    pub(crate) fn immediate(opcode: Opcode, bits: u64) -> Inst {
        Inst::new(opcode, &[], &[Operand::Constant(bits)])
    }

    /// A branch that reads the physical register which its condition names.
    pub(crate) fn branch(opcode: Opcode, target: BlockId, subtarget: &Subtarget) -> Inst {
        let mut inst = Inst::new(opcode, &[], &[target.into()]);
        inst.uses.extend(match opcode.behaviour() {
            Behaviour::Branch(Branch::Scc(_)) => Some(Reg::SCC.into()),
            Behaviour::Branch(Branch::Vcc(_)) => Some(Reg::vcc(subtarget).into()),
            Behaviour::Branch(Branch::Exec(_)) => Some(Reg::exec(subtarget).into()),
            _ => None,
        });
        inst
    }

    /// Where it branches to.
    #[inline]
    pub(crate) fn target(&self) -> Option<BlockId> {
        match self.uses.first() {
            Some(&Operand::Block(block)) => Some(block),
            _ => None,
        }
    }

    /// The registers among its uses.
    #[inline]
    pub(crate) fn used_regs(&self) -> impl Iterator<Item = Reg> + '_ {
        self.uses.iter().filter_map(|operand| operand.reg())
    }

    /// The controls of a matrix instruction.
    pub(crate) fn controls(&self) -> Controls {
        Controls(self.modifiers.offset as u32)
    }

    /// Adds a field to those.
    pub(crate) fn set_control(&mut self, field: Control, value: u32) {
        self.modifiers.offset = self.controls().with(field, value).0 as i32;
    }

    /// Whether it is a `v_cmpx`.
    #[inline]
    pub(crate) fn compares_into_exec(&self) -> bool {
        self.opcode.format() == Format::Vopc
            && self.defs.last().is_some_and(|mask| mask.overlaps(Reg::EXEC))
    }

    /// The use that must start at the same register as the first def.
    #[inline]
    pub(crate) fn tied_use(&self) -> Option<usize> {
        let has_data = || self.uses.get(Access::DATA).is_some_and(|data| *data != Operand::Off);
        match (self.opcode.format(), self.opcode.behaviour()) {
            (_, Behaviour::Load { part: Part::Low | Part::High, .. }) => {
                has_data().then_some(Access::DATA)
            }
            // The sums may be anywhere else too, but may not partly overlap the result.
            (Format::Matrix, _) => (self.uses[2].reg() == Some(self.defs[0])).then_some(2),
            (Format::Buffer, Behaviour::Atomic { .. }) => {
                (!self.defs.is_empty()).then_some(Access::DATA)
            }
            (format, Behaviour::Alu)
                if format.is_valu() && self.uses.len() > self.opcode.arity() =>
            {
                Some(self.opcode.arity())
            }
            _ => self.opcode.tied_source(),
        }
    }

    /// Whether its first def may not overlap any of its uses.
    #[inline]
    pub(crate) fn clobbers_early(&self, subtarget: &Subtarget) -> bool {
        match self.opcode.format() {
            // A replayed load must find its address intact.
            Format::Smem => subtarget.has(Feature::Xnack) && self.defs[0].count > 1,
            Format::Matrix => self.tied_use().is_none(),
            _ => self.opcode.has(Traits::WIDE_MAD) && subtarget.has(Feature::MadForwardingBug),
        }
    }

    /// The uses of a [site](super::Site) that must stay intact while its defs are written.
    pub(crate) fn late_uses(&self) -> impl Iterator<Item = Reg> + '_ {
        let late = match self.opcode {
            opcode if opcode == isa::pseudo_early_assembly::OPCODE => &self.uses[..],
            opcode if opcode == isa::pseudo_call::OPCODE => &self.uses[1..2],
            _ => &[],
        };
        late.iter().filter_map(|it| it.reg())
    }

    /// The type of an ALU source, as its constants are encoded.
    #[inline]
    pub(crate) fn source_type(&self, index: usize) -> Ty {
        let is_half =
            self.opcode.has(Traits::MIX) && self.modifiers.op_sel_hi_flip >> index & 1 == 1;
        if is_half { Ty::F16 } else { self.opcode.source_type(index) }
    }

    /// What an ALU source takes to encode, if it is a constant.
    #[inline]
    pub(crate) fn constant_kind(
        &self,
        index: usize,
        subtarget: &Subtarget,
    ) -> Option<ConstantKind> {
        let bits = self.uses[index].constant()?;
        Some(self.source_type(index).constant_kind(bits, subtarget))
    }

    /// Whether some source is a constant that is not inline, or a symbol.
    pub(crate) fn has_literal(&self, subtarget: &Subtarget) -> bool {
        (0..self.uses.len()).any(|index| match self.constant_kind(index, subtarget) {
            Some(kind) => kind != ConstantKind::Inline,
            None => matches!(self.uses[index], Operand::Symbol { .. }),
        })
    }

    /// What an ALU source may be, in this instruction's form.
    #[inline]
    pub(crate) fn source_class(&self, index: usize) -> Class {
        match (self.opcode.source_class(index), self.modifiers.encoding) {
            (Class::Any, Encoding::Dpp(_)) => Class::Vgpr,
            (class, _) => class,
        }
    }

    /// Swaps the first two sources, if some instruction of the chip then means the same.
    pub(crate) fn commute(&mut self, subtarget: &Subtarget) -> bool {
        let twin = self.opcode.commuted().filter(|twin| twin.exists_on(subtarget));
        let (Some(twin), false) = (twin, matches!(self.modifiers.encoding, Encoding::Dpp(_)))
        else {
            return false;
        };
        let swap = |mask: &mut u8| *mask = *mask & !3 | (*mask & 1) << 1 | *mask >> 1 & 1;
        let Modifiers { neg, abs, neg_hi, op_sel, op_sel_hi_flip, encoding, .. } =
            &mut self.modifiers;
        [neg, abs, neg_hi, op_sel, op_sel_hi_flip].into_iter().for_each(swap);
        if let Encoding::Sdwa(sdwa) = encoding {
            sdwa.sources.swap(0, 1);
            swap(&mut sdwa.sext);
        }
        self.opcode = twin;
        self.uses.swap(0, 1);
        true
    }

    /// Whether some 16-bit operand is in a VGPR from 128 on. The 32-bit encodings cannot name those
    /// on a chip that uses that bit of the number to choose a half.
    pub(crate) fn has_high_half_register(&self) -> bool {
        let is_high = |reg: Reg, ty: Ty| {
            ty.bits() == 16 && reg.is_vector() && !reg.is_virtual() && reg.index >= 128
        };
        let mut sources = self.uses.iter().enumerate();
        self.defs.first().is_some_and(|&def| is_high(def, self.opcode.result_type()))
            || sources.any(|(index, source)| {
                source.reg().is_some_and(|reg| is_high(reg, self.source_type(index)))
            })
    }

    /// Whether there are move instructions that copy this source to this destination.
    pub(crate) fn can_copy(to: Reg, from: Operand) -> bool {
        match from {
            Operand::Reg(from) if from.is_scc() || to.is_scc() => {
                !from.is_vector() && !to.is_vector() && from.count == 1 && to.count == 1
            }
            Operand::Reg(from) => from.count == to.count && (to.is_vector() || !from.is_vector()),
            Operand::Constant(_) => true,
            Operand::Symbol { .. } => to.count == 1 && !to.is_scc(),
            Operand::Off | Operand::Block(_) => false,
        }
    }
}
