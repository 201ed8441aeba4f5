//! Removes instructions whose results nothing needs, such as the unused half of a pair. It takes
//! machine code on virtual registers and edits it in place.

use crate::target::isa::{self, Behaviour, Opcode, Traits};
use crate::target::mir::{Bank, PerBank, VirtualFunction, units};
use crate::target::mir::{Inst, Policy, Reg};

/// Whether an instruction does nothing but write its defs.
pub(super) fn is_pure(inst: &Inst) -> bool {
    match inst.opcode.behaviour() {
        Behaviour::Alu | Behaviour::Matrix(_) => true,
        Behaviour::Load { .. } | Behaviour::Pair { stores: false, .. } => {
            !inst.modifiers.policy.has(Policy::VOLATILE)
        }
        Behaviour::Special => [
            Opcode::COPY,
            Opcode::UNDEF,
            isa::v_readfirstlane_b32::OPCODE,
            isa::s_getpc_b64::OPCODE,
        ]
        .contains(&inst.opcode),
        _ => false,
    }
}

/// Marks what the instructions with side effects need, and removes the rest. So a value that only
/// feeds itself around a loop is removed too.
pub(crate) fn remove(code: &mut VirtualFunction) {
    let mut is_needed = PerBank::new(|bank| vec![false; code.unit_count(bank)]);
    let has_loops = code.depths.iter().any(|&depth| depth > 0);
    let mut is_kept = vec![false; code.function.blocks.iter().map(|block| block.insts.len()).sum()];
    for sweep in 1.. {
        let mut has_changed = false;
        let mut end = is_kept.len();
        for block in code.function.blocks.iter().rev() {
            let start = end - block.insts.len();
            has_changed |= mark(&block.insts, &mut is_kept[start..end], &mut is_needed);
            end = start;
        }
        if !has_loops || !has_changed {
            break;
        }
        if sweep == MAX_SWEEPS {
            Bank::ALL.into_iter().for_each(|bank| is_needed[bank].fill(true));
        }
    }
    let mut is_kept = is_kept.into_iter();
    for block in &mut code.function.blocks {
        block.insts.retain_mut(|inst| {
            let returns_in_vain = matches!(inst.opcode.behaviour(), Behaviour::Atomic { .. })
                && !inst.opcode.has(Traits::ALWAYS_RETURNS)
                && !inst.defs.iter().any(|&def| needs(&is_needed, def));
            if returns_in_vain {
                inst.defs.clear();
            }
            is_kept.next() == Some(true)
        });
    }
}

/// After this many sweeps over the loops, everything that is left counts as needed.
const MAX_SWEEPS: usize = 8;

fn needs(is_needed: &PerBank<Vec<bool>>, def: Reg) -> bool {
    Bank::of_virtual(def).is_none_or(|bank| is_needed[bank][units(def)].contains(&true))
}

/// Sweeps one block backwards, and says whether any instruction was newly found to be needed.
fn mark(insts: &[Inst], is_kept: &mut [bool], is_needed: &mut PerBank<Vec<bool>>) -> bool {
    let (mut has_changed, mut needs_scc) = (false, false);
    for (inst, is_kept) in insts.iter().zip(is_kept).rev() {
        let is_wanted =
            |&def: &Reg| if def == Reg::SCC { needs_scc } else { needs(is_needed, def) };
        if !*is_kept && (inst.defs.iter().any(is_wanted) || !is_pure(inst)) {
            (*is_kept, has_changed) = (true, true);
            for reg in inst.used_regs() {
                match (Bank::of_virtual(reg), reg.count) {
                    (Some(bank), 1) => is_needed[bank][reg.index as usize] = true,
                    (Some(bank), _) => is_needed[bank][units(reg)].fill(true),
                    (None, _) => {}
                }
            }
        }
        if *is_kept {
            needs_scc = (needs_scc && inst.defs.last() != Some(&Reg::SCC))
                || inst.uses.last() == Some(&Reg::SCC.into());
        }
    }
    has_changed
}
