//! Checks the distances between instructions that hardware does not keep by itself.
//!
//! A checker follows one wave. It stamps each register with the time of its last write, and compares
//! the stamps with a clock when the register is read. It shares no code with the pass that inserts
//! `s_nop`, so a row that is missing there shows up as a fault here.

mod forwarding;
mod matrix;
mod sgpr_cache;
mod wait_states;

use forwarding::Forwarding;
use sgpr_cache::SgprCache;
use wait_states::WaitStates;

use super::counters::Counters;
use super::{Fault, FaultKind};
use crate::target::mir::Inst;
use crate::target::subtarget::{Generation, Subtarget};

pub(super) enum Hazards {
    WaitStates(Box<WaitStates>),
    Forwarding(Box<Forwarding>, Option<Box<SgprCache>>),
    /// gfx10.3 resolves all dependencies but those on memory.
    None,
}

impl Hazards {
    pub(super) fn new(subtarget: &Subtarget) -> Hazards {
        match subtarget.generation() {
            Generation::Gfx7 | Generation::Gfx9 => {
                Hazards::WaitStates(Box::new(WaitStates::new(subtarget)))
            }
            Generation::Gfx10 => Hazards::None,
            generation => Hazards::Forwarding(
                Box::new(Forwarding::new(subtarget)),
                (generation == Generation::Gfx12).then(Box::default),
            ),
        }
    }

    /// Checks that an instruction may issue now.
    pub(super) fn check(&self, inst: &Inst) -> Result<(), Fault> {
        let verdict = match self {
            Hazards::WaitStates(checker) => checker.check(inst),
            Hazards::Forwarding(checker, cache) => checker
                .check(inst)
                .and_then(|()| cache.as_ref().map_or(Ok(()), |it| it.check(inst))),
            Hazards::None => Ok(()),
        };
        verdict.map_err(|message| Fault::new(FaultKind::MissingWaitState, message))
    }

    /// Moves past an instruction that has run.
    pub(super) fn record(&mut self, inst: &Inst, counters: &Counters) {
        match self {
            Hazards::WaitStates(checker) => checker.record(inst, counters),
            Hazards::Forwarding(checker, cache) => {
                checker.record(inst);
                cache.iter_mut().for_each(|it| it.record(inst));
            }
            Hazards::None => {}
        }
    }
}
