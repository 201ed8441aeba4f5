//! Puts masks in `vcc` for the instructions that can name no other register. It takes machine code
//! on virtual registers, and adds a copy to or from `vcc` beside each such instruction. The
//! allocator nearly always gives the mask itself `vcc`, and then the copy goes.

use crate::target::isa::Class;
use crate::target::mir::VirtualFunction;
use crate::target::mir::{Encoding, Inst, Reg};
use crate::target::subtarget::Subtarget;

fn vcc_source(inst: &Inst) -> Option<usize> {
    let last = inst.uses.len().checked_sub(1).filter(|_| inst.opcode.format().is_valu())?;
    (inst.source_class(last) == Class::Vcc).then_some(last)
}

/// Says whether it added any copy.
pub(crate) fn precolour(code: &mut VirtualFunction, subtarget: &Subtarget) -> bool {
    let (vcc, mut has_copies) = (Reg::vcc(subtarget), false);
    let is_bound =
        |inst: &Inst| inst.modifiers.encoding == Encoding::E32 || vcc_source(inst).is_some();
    for block in code.function.blocks.iter_mut().filter(|block| block.insts.iter().any(is_bound)) {
        has_copies = true;
        let room = block.insts.len() + 2 * block.insts.iter().filter(|inst| is_bound(inst)).count();
        for mut inst in std::mem::replace(&mut block.insts, Vec::with_capacity(room)) {
            if let Some(index) = vcc_source(&inst) {
                block
                    .insts
                    .push(Inst::copy(vcc, std::mem::replace(&mut inst.uses[index], vcc.into())));
            }
            let is_short = inst.modifiers.encoding == Encoding::E32;
            let mask =
                inst.defs.last_mut().filter(|_| is_short).map(|def| std::mem::replace(def, vcc));
            block.insts.push(inst);
            block.insts.extend(mask.map(|mask| Inst::copy(mask, vcc)));
        }
    }
    has_copies
}
