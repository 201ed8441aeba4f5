//! Resolves the hazards that the hardware does not interlock. It takes allocated machine code, and
//! inserts `s_nop` or `s_waitcnt_depctr` wherever two instructions are too close on any path.

mod calls;
mod events;
mod remedies;
mod sgpr_reads;
mod tracking;

use smallvec::SmallVec;

use self::events::{Event, Recent};
use super::dataflow::{self, State};
use crate::target::abi::Kind;
use crate::target::isa;
use crate::target::mir::{Function, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// What must come before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Remedy {
    WaitStates(u8),
    /// `s_waitcnt_depctr` with this operand.
    Dependency(u64),
    /// One that hardware does not drop, as it may `v_nop`.
    VectorInstruction,
    VectorNop,
}

/// The recent events of all paths to one point.
#[derive(Clone, Debug)]
struct Hazards {
    subtarget: Subtarget,
    recent: SmallVec<[Recent; 8]>,
}

pub(crate) fn insert(function: &mut Function, kind: Kind, subtarget: &Subtarget) {
    if subtarget.has(Feature::WaitStates) || counts_vector_instructions(subtarget) {
        let mut entry = Hazards { subtarget: *subtarget, recent: SmallVec::new() };
        if kind == Kind::Callable {
            entry.assume_masks_read();
        }
        dataflow::run(function, entry);
    }
    if subtarget.has(Feature::SgprReadHazard) {
        dataflow::run(function, sgpr_reads::SgprReads::new(kind));
    }
    if has_forwarding_hazards(subtarget) || subtarget.has(Feature::SgprReadHazard) {
        function.blocks.iter_mut().for_each(|block| keep_distances(&mut block.insts));
    }
}

/// Whether the chip has a hazard whose distance is measured in vector instructions.
fn counts_vector_instructions(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::TransUseHazard)
        || subtarget.has(Feature::CmpxPermlaneHazard)
        || has_forwarding_hazards(subtarget)
}

fn has_forwarding_hazards(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::Wave64ForwardingHazards) && subtarget.wave_size() == 64
}

/// Corrects the addends of relative literals. They count from the `s_getpc_b64` before them, so a
/// wait that was inserted in between changes them.
fn keep_distances(insts: &mut [Inst]) {
    let mut moved = None;
    for inst in insts {
        match (inst.uses.iter_mut().find(|source| matches!(source, Operand::Symbol { .. })), moved)
        {
            (Some(Operand::Symbol { addend, .. }), Some(bytes)) => *addend += bytes,
            _ if inst.opcode == isa::s_waitcnt_depctr::OPCODE => {
                moved = moved.map(|bytes| bytes + 4)
            }
            _ => moved = (inst.opcode == isa::s_getpc_b64::OPCODE).then_some(0),
        }
    }
}

impl Hazards {
    fn note(&mut self, event: Event, reg: Reg) {
        self.add(Recent { event, reg, age: 0 });
    }

    fn add(&mut self, new: Recent) -> bool {
        match self.recent.iter_mut().find(|old| old.reg == new.reg && old.event == new.event) {
            Some(old) if old.age <= new.age => return false,
            Some(old) => old.age = new.age,
            None => self.recent.push(new),
        }
        true
    }
}

impl State for Hazards {
    fn merge(&mut self, other: &Hazards) -> bool {
        other.recent.iter().fold(false, |changed, &recent| self.add(recent) | changed)
    }

    fn step(&mut self, inst: &Inst, mut insert: impl FnMut(Inst)) {
        while let Some(remedy) = self.due(inst).or_else(|| self.due_to_leave(inst)) {
            let remedy = match remedy {
                Remedy::WaitStates(count) => {
                    Inst::immediate(isa::s_nop::OPCODE, (count - 1).into())
                }
                Remedy::Dependency(bits) => Inst::immediate(isa::s_waitcnt_depctr::OPCODE, bits),
                // The instruction's own source is known not to be awaiting a load.
                Remedy::VectorInstruction => {
                    let source = inst.uses[0].reg().unwrap_or(inst.defs[0]);
                    Inst::new(isa::v_mov_b32::OPCODE, &[source], &[source.into()])
                }
                Remedy::VectorNop => Inst::new(isa::v_nop::OPCODE, &[], &[]),
            };
            self.advance(&remedy);
            insert(remedy);
        }
        self.advance(inst);
        if inst.opcode == isa::s_swappc_b64::OPCODE {
            self.assume_worst();
        }
    }
}
