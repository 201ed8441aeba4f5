//! Translates the ops that permute rows of lanes or act on the wave as a whole, and that need more
//! than their row of the table says: flags, `m0`, or registers that they both read and write.

use eggfold_engine::ir::{Type, ValueId};

use super::Translator;
use super::registers::{Parts, parts_of};
use crate::target::isa::{self, Opcode};
use crate::target::mir::{File, Inst, Operand, Reg};

impl Translator<'_> {
    pub(super) fn permute_rows(&mut self, operands: &[ValueId]) -> Parts {
        let (fields, selectors) = (self.immediate(operands[3]), self.parts(operands[2]));
        let opcode = [isa::v_permlane16_b32::OPCODE, isa::v_permlanex16_b32::OPCODE]
            [fields as usize >> 2 & 1];
        let result = self.fresh(File::VirtualVgpr, 1);
        let mut inst = Inst::new(opcode, &[result], &[self.in_vgprs(operands[1]).into()]);
        for selector in selectors {
            inst.uses.push(match selector {
                Operand::Constant(_) => selector,
                _ => self.in_file(&[selector], File::VirtualSgpr).into(),
            });
        }
        inst.uses.push(result.into());
        inst.modifiers.op_sel = fields as u8 & 3;
        self.legalize_operands(&mut inst);
        // With either flag, every active lane is written.
        let old = if fields & 3 == 0 { self.parts(operands[0])[0] } else { Operand::Off };
        self.copy_unit(result, old);
        self.emit(inst);
        parts_of(result)
    }

    pub(super) fn swap_rows(&mut self, operands: &[ValueId]) -> Parts {
        let [low, high] = [operands[0], operands[1]].map(|operand| {
            let (copy, part) = (self.fresh(File::VirtualVgpr, 1), self.parts(operand)[0]);
            self.copy_unit(copy, part);
            copy
        });
        let opcode = match self.immediate(operands[2]) {
            16 => isa::v_permlane16_swap_b32::OPCODE,
            _ => isa::v_permlane32_swap_b32::OPCODE,
        };
        self.emit(Inst::new(opcode, &[low, high], &[high.into(), low.into()]));
        [low.into(), high.into()].into()
    }

    /// Puts a value in `m0`. If it differs between lanes, the first active one counts.
    pub(super) fn set_m0(&mut self, value: ValueId) {
        let source = match self.parts(value)[0] {
            constant @ Operand::Constant(_) => constant,
            _ => self.in_sgprs(value).into(),
        };
        self.emit(Inst::copy(Reg::M0, source));
    }

    pub(super) fn send_message(&mut self, operands: &[ValueId]) {
        self.set_m0(operands[1]);
        self.emit(Inst::immediate(isa::s_sendmsg::OPCODE, self.immediate(operands[0]) & 0xffff));
        self.lift_lds_limit();
    }

    pub(super) fn hardware_register(&mut self, id: ValueId, opcode: Opcode) {
        let operands = &self.body[id].operands;
        let mut inst = Inst::immediate(opcode, self.immediate(operands[0]) & 0xffff);
        if self.body[id].ty != Type::VOID {
            inst.defs.extend(self.loaded(id, File::VirtualSgpr));
        } else if opcode == isa::s_setreg_b32::OPCODE {
            inst.uses.push(self.in_sgprs(operands[1]).into());
        } else {
            inst.uses.push(Operand::Constant(self.immediate(operands[1])));
        }
        self.emit(inst);
    }
}
