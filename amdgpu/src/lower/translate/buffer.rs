//! Translates accesses through a buffer resource. It takes a memory op whose address is an offset
//! into a record, and emits the instruction with the parts of both in their fields.

use eggfold_engine::ir::ValueId;

use super::Translator;
use super::registers::{Parts, as_constant};
use crate::target::isa::{Behaviour, Format, Opcode};
use crate::target::mir::{Access, BufferMode, File, Inst, Operand, Policy};
use crate::target::subtarget::Feature;

impl Translator<'_> {
    pub(super) fn buffer_access(&mut self, id: ValueId, opcode: Opcode) {
        let [address, ref data @ .., policy] = self.body[id].operands[..] else { return };
        let (mut access, mode) = self.buffer_address(address, true);
        access.policy = Policy(self.immediate(policy) as u8);
        let stored: Parts = data.iter().flat_map(|&operand| self.parts(operand)).collect();
        if let Behaviour::Atomic { bytes, .. } = opcode.behaviour() {
            // The old value comes back in the registers of the data.
            let both = self.fresh(File::VirtualVgpr, stored.len() as u8);
            self.copy_parts(both, &stored);
            (access.data, access.dst) = (both.into(), Some(both.slice(0, bytes / 4)));
            self.hold(id, both.slice(0, bytes / 4));
        } else if stored.is_empty() {
            access.dst = self.loaded(id, File::VirtualVgpr);
        } else {
            access.data = self.in_file(&stored, File::VirtualVgpr).into();
        }
        let mut inst = Inst::memory(opcode, access);
        inst.modifiers.buffer = mode;
        self.emit(inst);
    }

    pub(super) fn buffer_address(
        &mut self,
        address: ValueId,
        may_absorb: bool,
    ) -> (Access, BufferMode) {
        let (body, mut access) = (self.body, Access::default());
        let [record, offset, constant] = [0, 1, 2].map(|index| body[address].operands[index]);
        let record = &body[record].operands;
        (access.saddr, access.offset) =
            (self.in_sgprs(record[0]).into(), self.immediate(constant) as i32);
        let most_inline = if self.subtarget.has(Feature::RegisterBufferOffset) { 0 } else { 64 };
        access.extra = match as_constant(&self.parts(record[1])) {
            Some(small) if small <= most_inline => Operand::Constant(small),
            _ => self.in_sgprs(record[1]).into(),
        };
        let mut registers: Parts =
            record.get(2).map(|&index| self.parts(index)).unwrap_or_default();
        let has_offset = !(may_absorb && self.absorb_constant(&mut access, offset, Format::Buffer));
        let mode = match (registers.is_empty(), has_offset) {
            (true, _) => BufferMode::Offset,
            (false, true) => BufferMode::IndexAndOffset,
            (false, false) => BufferMode::Index,
        };
        if has_offset {
            registers.extend(self.parts(offset));
        }
        if !registers.is_empty() {
            access.vaddr = self.in_file(&registers, File::VirtualVgpr).into();
        }
        (access, mode)
    }
}
