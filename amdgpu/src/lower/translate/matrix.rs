//! Translates matrix products. It takes a value whose op is a matrix instruction, and emits that
//! with its result in the registers of its addend, so that a chain of them needs no copy.

use eggfold_engine::ir::ValueId;

use super::Translator;
use crate::target::isa::{self, Opcode};
use crate::target::mir::{File, Inst, Operand};

impl Translator<'_> {
    pub(super) fn matrix_product(&mut self, id: ValueId, opcode: Opcode) {
        let operands = &self.body[id].operands;
        let [a, b, c] = [0, 1, 2].map(|index| self.parts(operands[index]));
        let factors = [&a, &b].map(|parts| Operand::Reg(self.in_file(parts, File::VirtualVgpr)));
        let sums = self.fresh(File::VirtualVgpr, c.len() as u8);
        let is_zero = c.iter().all(|part| matches!(part, Operand::Constant(0) | Operand::Off));
        for (offset, &part) in (0..).zip(&c).filter(|_| !is_zero) {
            // A copy could share its register with a factor, which the result may not.
            match part.reg().is_some() && (a.contains(&part) || b.contains(&part)) {
                true => self.emit(Inst::new(isa::v_mov_b32::OPCODE, &[sums.unit(offset)], &[part])),
                false => self.copy_unit(sums.unit(offset), part),
            }
        }
        let addend = if is_zero { Operand::Constant(0) } else { sums.into() };
        let mut inst = Inst::new(opcode, &[sums], &[factors[0], factors[1], addend]);
        inst.modifiers.offset = self.immediate(operands[3]) as i32;
        self.emit(inst);
        // Copies of a register can share it only if it has one writer, and `sums` has two.
        let result = self.fresh(sums.file, sums.count);
        self.emit(Inst::copy(result, sums));
        self.hold(id, result);
    }
}
