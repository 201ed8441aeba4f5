//! Removes each copy whose destination already holds the value. It takes allocated machine code,
//! and remembers the latest copies along straight-line code.

use smallvec::SmallVec;

use crate::target::isa::{Format, MaskOps, Opcode};
use crate::target::mir::{Function, Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

/// How many of the latest copies are remembered.
const REMEMBERED: usize = 8;

/// Removes the copies. What is known of the registers carries on into a block that can be entered
/// only by falling into it.
pub(crate) fn remove(function: &mut Function, subtarget: &Subtarget) {
    let is_target = function.branch_targets();
    let mut held = SmallVec::<[(Reg, Operand); REMEMBERED]>::new();
    for (block, is_target) in function.blocks.iter_mut().zip(is_target) {
        if is_target {
            held.clear();
        }
        block.insts.retain(|inst| {
            let copy = (inst.opcode == Opcode::COPY).then(|| (inst.defs[0], inst.uses[0]));
            if copy.is_some_and(|copy| held.contains(&copy)) {
                return false;
            }
            for &def in if held.is_empty() { &[] } else { &inst.defs[..] } {
                // A copy to a VGPR wrote only the lanes that were active.
                let may_add_lanes = def.overlaps(Reg::EXEC) && !only_narrows(inst, subtarget);
                held.retain(|&mut (to, from)| {
                    !(to.overlaps(def)
                        || from.reg().is_some_and(|from| from.overlaps(def))
                        || may_add_lanes && to.is_vector())
                });
            }
            let is_lasting = |&(to, from): &(Reg, Operand)| {
                let is_ordinary = |reg: Reg| !reg.is_scc() && !reg.is_special();
                is_ordinary(to) && from.reg().is_none_or(|it| is_ordinary(it) && !it.overlaps(to))
            };
            if let Some(copy) = copy.filter(is_lasting) {
                if held.len() == REMEMBERED {
                    held.remove(0);
                }
                held.push(copy);
            }
            true
        });
    }
}

/// Whether an instruction that writes `exec` turns no lane on.
fn only_narrows(inst: &Inst, subtarget: &Subtarget) -> bool {
    let ops = MaskOps::new(subtarget);
    let keeps_within = inst.opcode == ops.and && inst.uses[0] == Reg::exec(subtarget).into();
    keeps_within || inst.opcode == ops.and_saveexec || inst.opcode.format() == Format::Vopc
}
