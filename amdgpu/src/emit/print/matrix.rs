//! Writes the operands and controls of a matrix instruction.

use super::Printer;
use crate::emit::syntax::MFMA_CONTROLS;
use crate::target::isa::matrix::Control;
use crate::target::mir::Inst;

impl Printer<'_> {
    pub(super) fn matrix(&mut self, inst: &Inst) {
        self.out.put(inst.opcode.name(self.subtarget));
        self.operand(inst.defs[0]);
        inst.uses.iter().for_each(|&source| self.operand(source));
        let get = |field| inst.controls().get(field);
        for (name, field) in MFMA_CONTROLS.into_iter().filter(|row| get(row.1) != 0) {
            self.out.put(" ").put(name).put(":").number(get(field));
        }
        self.flag(get(Control::HIGH_HALF) == 1, " op_sel:[0,0,1]");
        let (a, b) = (get(Control::SIGNED_A), get(Control::SIGNED_B));
        if a | b != 0 {
            self.out.put(" neg_lo:[").number(a).put(",").number(b).put(",0]");
        }
        self.flag(get(Control::CLAMP) == 1, " clamp");
    }
}
