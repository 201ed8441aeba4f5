//! Shortens the code that turns lanes off in `exec` at the end of a block. It takes allocated
//! machine code. A comparison whose only use is to narrow `exec` becomes `v_cmpx`, which writes
//! `exec` itself, and a saved mask that nothing restores is not saved.

use smallvec::{SmallVec, smallvec};

use super::live_sgprs::{self, Sgprs};
use crate::target::isa::{Format, MaskOps, Opcode};
use crate::target::mir::{Encoding, Function, Inst, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// The instruction that narrows or saves `exec` is looked for among this many at the end of a
/// block.
const TAIL: usize = 4;
/// The comparisons that feed it are looked for among this many instructions before it.
const WINDOW: usize = 24;

pub(crate) fn shorten(function: &mut Function, subtarget: &Subtarget) {
    let exec = Reg::exec(subtarget);
    let reads_exec = |inst: &Inst| inst.uses.contains(&exec.into());
    let is_of_interest = |insts: &[Inst]| insts.iter().rev().take(TAIL).any(reads_exec);
    if !function.blocks.iter().any(|block| is_of_interest(&block.insts)) {
        return;
    }
    let Some(at_ends) = live_sgprs::at_block_ends(function) else { return };
    for (block, mut live) in function.blocks.iter_mut().zip(at_ends) {
        let insts = &mut block.insts;
        for index in (0..insts.len()).rev().take(TAIL) {
            let inst = &insts[index];
            let is_save = inst.opcode == Opcode::COPY && reads_exec(inst);
            if is_save && inst.defs[0].index <= Reg::VCC.index && !live.meets(inst.defs[0]) {
                insts.remove(index);
            } else if let Some(fusion) = Fusion::find(&insts[..=index], live, subtarget) {
                fusion.apply(insts, index, subtarget);
                break;
            } else {
                live = live.before(inst);
            }
        }
    }
}

/// A narrowing of `exec` to the conjunction of some comparisons and at most one other mask.
struct Fusion {
    /// Where the old `exec` must go.
    saved: Option<Reg>,
    other: Option<Reg>,
    /// The places of the comparisons and of their conjunctions, last first.
    absorbed: SmallVec<[usize; 8]>,
}

impl Fusion {
    /// Finds what can be fused into the last of these instructions. The registers in `live` are
    /// live after it.
    fn find(insts: &[Inst], mut live: Sgprs, subtarget: &Subtarget) -> Option<Fusion> {
        let (ops, exec, vcc) = (MaskOps::new(subtarget), Reg::exec(subtarget), Reg::vcc(subtarget));
        let (last, earlier) = insts.split_last()?;
        let (saved, mask) = match (&last.defs[..], &last.uses[..]) {
            (&[saved, ..], &[mask, _]) if last.opcode == ops.and_saveexec => (Some(saved), mask),
            (&[to, _], &[from, mask])
                if last.opcode == ops.and && to == exec && from == to.into() =>
            {
                (None, mask)
            }
            _ => return None,
        };
        let saved = saved.filter(|&saved| live.meets(saved));
        let spoils_vcc = !subtarget.has(Feature::CmpxWritesOnlyExec);
        if live.meets(Reg::SCC) || spoils_vcc && live.meets(vcc) {
            return None;
        }
        live = live.without(saved.as_slice());
        // The comparisons move down to the end, so they may not read these registers, which are
        // written on the way.
        let spoilt: SmallVec<[Reg; 2]> =
            saved.into_iter().chain(spoils_vcc.then_some(vcc)).collect();
        let mut written = SmallVec::<[Reg; WINDOW]>::new();
        let meets = |regs: &[Reg], reg: Reg| regs.iter().any(|other| other.overlaps(reg));
        // Each mask of the conjunction, and whether it would still be there at the end.
        let mut sought: SmallVec<[(Reg, bool); 4]> = smallvec![(mask.reg()?, true)];
        let (mut others, mut absorbed) = (SmallVec::<[_; 4]>::new(), SmallVec::new());
        for (index, inst) in earlier.iter().enumerate().rev().take(WINDOW) {
            if sought.is_empty() || meets(&inst.defs, exec) {
                break;
            }
            let is_private = sought.iter().any(|(mask, _)| inst.defs.first() == Some(mask))
                && !inst.defs.iter().any(|&def| live.meets(def));
            let is_comparison = inst.opcode.format() == Format::Vopc
                && matches!(inst.modifiers.encoding, Encoding::Any | Encoding::E32)
                && !inst.used_regs().any(|reg| meets(&written, reg) || meets(&spoilt, reg));
            let is_conjunction = inst.opcode == ops.and && inst.used_regs().count() == 2;
            if is_private && (is_comparison || is_conjunction) {
                absorbed.push(index);
                sought.retain(|(mask, _)| *mask != inst.defs[0]);
                if is_conjunction {
                    sought.extend(inst.used_regs().map(|mask| (mask, !meets(&written, mask))));
                } else {
                    live = live.with(inst.used_regs());
                }
            } else {
                let is_made_here = |(mask, _): &(Reg, bool)| meets(&inst.defs, *mask);
                others.extend(sought.iter().copied().filter(is_made_here));
                sought.retain(|mask| !is_made_here(mask));
                written.extend(inst.defs.iter().copied());
                live = live.before(inst);
            }
        }
        others.extend(sought);
        let other = match others[..] {
            [] => None,
            [(mask, true)] => Some(mask),
            _ => return None,
        };
        // The fused form drops each `s_and` of the conjunction. It drops the instruction that
        // narrows `exec` too, if the comparisons do all of that work.
        let is_shorter = absorbed.len() > 1 || other.is_none() && saved.is_none();
        is_shorter.then_some(Fusion { saved, other, absorbed })
    }

    fn apply(&self, insts: &mut Vec<Inst>, mut place: usize, subtarget: &Subtarget) {
        let (ops, exec) = (MaskOps::new(subtarget), Reg::exec(subtarget));
        let mut comparisons = SmallVec::<[Inst; 2]>::new();
        for &index in &self.absorbed {
            let mut inst = insts.remove(index);
            place -= 1;
            if inst.opcode.format() == Format::Vopc {
                inst.defs = match subtarget.has(Feature::CmpxWritesOnlyExec) {
                    true => smallvec![exec],
                    false => smallvec![Reg::vcc(subtarget), exec],
                };
                comparisons.push(inst);
            }
        }
        let first = match (self.saved, self.other) {
            (Some(saved), Some(mask)) => Some(Inst::new(
                ops.and_saveexec,
                &[saved, exec, Reg::SCC],
                &[mask.into(), exec.into()],
            )),
            (None, Some(mask)) => {
                Some(Inst::new(ops.and, &[exec, Reg::SCC], &[exec.into(), mask.into()]))
            }
            (saved, None) => saved.map(|saved| Inst::copy(saved, exec)),
        };
        insts.splice(place..=place, first.into_iter().chain(comparisons.into_iter().rev()));
    }
}
