//! Translates truth values. It takes an `i1`, and gives it as a lane mask or puts it in `scc`.
//!
//! `scc` is one bit that most scalar instructions overwrite, so it is set again before each use
//! unless it still holds the right value. The module also tracks which masks are zero in inactive
//! lanes, since those need no `and` with `exec`.

use eggfold_engine::ir::{BlockId, Type, ValueId};

use super::alu::key_of;
use super::registers::{Parts, as_constant, parts_of};
use super::{Key, Translator};
use crate::target::isa::{self, Class, Opcode, Role};
use crate::target::mir::{File, Inst, Operand, Reg};
use crate::target::ops::pseudo::Pseudo;

/// What `scc` is at this point.
#[derive(Clone, PartialEq)]
pub(super) enum SccHolds {
    Nothing,
    /// What this instruction sets it to.
    Result(Key),
    /// Whether this mask is true. The mask is uniform, so all active lanes agree.
    Mask(Reg),
}

/// What is known of a mask's bits for inactive lanes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InactiveBits {
    Unknown,
    /// All its bits are equal, those of inactive lanes included.
    Full,
    /// The bits of the lanes that are inactive in this block are zero.
    Clean(BlockId),
}

impl Translator<'_> {
    fn inactive_bits(&self, mask: Operand) -> InactiveBits {
        match mask {
            Operand::Reg(reg) if reg.file == File::VirtualSgpr => {
                self.sgprs[reg.index as usize].inactive_bits
            }
            Operand::Constant(_) => InactiveBits::Full,
            _ => InactiveBits::Unknown,
        }
    }

    pub(super) fn is_clean(&self, mask: Operand) -> bool {
        mask == Operand::Constant(0) || self.inactive_bits(mask) == InactiveBits::Clean(self.block)
    }

    /// Records what is known of the mask that an instruction writes, and says whether the `scc`
    /// that it writes tests that mask.
    pub(super) fn note_inactive_bits(&mut self, inst: &Inst, is_mask_logic: bool) -> bool {
        let (opcode, ops) = (inst.opcode, self.mask_ops);
        if opcode.result_class() == Class::Mask {
            self.sgprs[inst.defs[0].index as usize].inactive_bits = InactiveBits::Clean(self.block);
        }
        let (&[a, b, ..], true) = (&inst.uses[..], is_mask_logic) else { return false };
        let is_clean = match [a, b].map(|mask| self.is_clean(mask)) {
            [true, true] => [ops.and, ops.or, ops.xor, ops.andn2, ops.cselect].contains(&opcode),
            [true, false] => opcode == ops.and || opcode == ops.andn2,
            [false, is_clean] => is_clean && opcode == ops.and,
        };
        let inactive_bits = match [a, b].map(|mask| self.inactive_bits(mask)) {
            [InactiveBits::Full, InactiveBits::Full] => InactiveBits::Full,
            _ if is_clean => InactiveBits::Clean(self.block),
            _ => InactiveBits::Unknown,
        };
        self.sgprs[inst.defs[0].index as usize].inactive_bits = inactive_bits;
        inactive_bits != InactiveBits::Unknown && opcode.writes_scc()
    }

    /// A lane mask as an operand of a scalar instruction.
    pub(super) fn mask(&mut self, id: ValueId) -> Operand {
        let parts = self.parts(id);
        as_constant(&parts)
            .map_or_else(|| self.in_file(&parts, File::VirtualSgpr).into(), Operand::Constant)
    }

    /// The lane mask that must be tested to get a condition into `scc`. There is none if a scalar
    /// instruction computes the condition in `scc` directly.
    pub(super) fn mask_behind(&self, condition: ValueId) -> Option<ValueId> {
        if let Some((Pseudo::SccFromMask, &[mask])) = self.pseudo_of(condition) {
            return Some(mask);
        }
        let row = self.body[condition].op().and_then(Opcode::with_role);
        let sets_scc = |(opcode, role): (Opcode, Role)| {
            opcode.format().is_salu()
                && (role == Role::Second || opcode.result_class() == Class::Scc)
        };
        (!row.is_some_and(sets_scc)).then_some(condition)
    }

    /// Puts a uniform condition in `scc`.
    pub(super) fn set_scc(&mut self, condition: ValueId) {
        let Some(mask) = self.mask_behind(condition) else {
            let value = &self.body[condition];
            let Some((opcode, role)) = value.op().and_then(Opcode::with_role) else { return };
            let key = key_of(opcode, &value.operands);
            if !matches!(&self.scc, SccHolds::Result(held) if *held == key) {
                self.instruction(key, Type::I1, role);
            }
            return;
        };
        if let Some(source) = self.still_in_scc(mask) {
            return self.set_scc(source);
        }
        match self.mask(mask) {
            Operand::Reg(reg) if self.scc == SccHolds::Mask(reg) => {}
            Operand::Reg(reg) => {
                self.operate(self.mask_ops.and, &[reg.into(), Reg::exec(self.subtarget).into()]);
                self.scc = SccHolds::Mask(reg);
            }
            constant => {
                _ = self.operate(
                    isa::s_cmp_lg_u32::OPCODE,
                    &[
                        Operand::Constant((constant != Operand::Constant(0)).into()),
                        Operand::Constant(0),
                    ],
                )
            }
        }
    }

    /// If `mask` is `s_cselect_b64 -1, 0` on some condition, and `scc` still holds that condition,
    /// gives the condition. The mask then needs no test.
    fn still_in_scc(&self, mask: ValueId) -> Option<ValueId> {
        let (value, SccHolds::Result(held)) = (&self.body[mask], &self.scc) else { return None };
        let &[set, clear, source] = &value.operands[..] else { return None };
        let (opcode, _) = Opcode::with_role(self.body[source].op()?)?;
        let is_copy = value.op() == Some(isa::s_cselect_b64::OP)
            && [set, clear].map(|id| self.body[id].bits()) == [Some(1), Some(0)];
        let is_held = self.mask_behind(source).is_none()
            && *held == key_of(opcode, &self.body[source].operands);
        (is_copy && is_held).then_some(source)
    }

    /// Makes a lane mask from a condition that is computed in `scc`.
    pub(super) fn mask_from_scc(&mut self, condition: ValueId) -> Parts {
        if let Some((Pseudo::SccFromMask, &[mask])) = self.pseudo_of(condition) {
            return self.parts(mask);
        }
        self.set_scc(condition);
        parts_of(self.operate(
            self.mask_ops.cselect,
            &[Operand::Constant(u64::MAX), Operand::Constant(0), Reg::SCC.into()],
        ))
    }
}
