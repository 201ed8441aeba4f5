//! How each instruction ages the recent events, and which it adds.

use super::events::Event::*;
use super::events::{Clause, Recent, hardware_register};
use super::{Hazards, has_forwarding_hazards};
use crate::isa::{self, Class, Format, Traits};
use crate::mir::{Dependency, Inst, Reg};
use crate::subtarget::Feature;

/// How many instructions of a run llc looks back over.
const CHECKED_CLAUSE: u8 = 5;

impl Hazards {
    /// Moves past an instruction.
    pub(crate) fn advance(&mut self, inst: &Inst) {
        if inst.opcode.format() == Format::Pseudo {
        } else if self.subtarget.has(Feature::WaitStates) {
            self.count_wait_states(inst);
        } else if self.subtarget.has(Feature::TransUseHazard) {
            self.count_vector_instructions(inst);
        }
    }

    fn count_wait_states(&mut self, inst: &Inst) {
        let (format, subtarget) = (inst.opcode.format(), self.subtarget);
        let is_nop = inst.opcode == isa::s_nop::OPCODE;
        let states = 1 + if is_nop { inst.uses[0].constant().unwrap_or(0) as u8 & 15 } else { 0 };
        let running = Clause::of(inst).filter(|_| subtarget.has(Feature::Xnack));
        self.recent.retain(|recent| match recent.event {
            ClauseWrote(clause) | ClauseRead(clause) => {
                recent.age += u8::from(self.is_lenient);
                running == Some(clause) && recent.age < CHECKED_CLAUSE
            }
            event => {
                recent.age += states;
                recent.age < event.lifetime()
            }
        });
        for &def in &inst.defs {
            match format.is_valu() {
                true if def.is_scalar() => self.note(VectorWroteSgpr, def),
                true if subtarget.has(Feature::Dpp) => self.note(WroteVgpr, def),
                false if def == Reg::M0 && subtarget.has(Feature::MoreWaitStates) => {
                    self.note(ScalarWroteM0, def)
                }
                _ => {}
            }
        }
        if let Some(clause) = running {
            inst.defs.iter().for_each(|&def| self.note(ClauseWrote(clause), def));
            inst.used_regs().for_each(|reg| self.note(ClauseRead(clause), reg));
        }
        if format.is_vmem() {
            // A buffer store with an SGPR offset reads its data in time.
            let access = inst.access();
            let wide =
                access.data.reg().filter(|data| data.count > 2 && access.extra.reg().is_none());
            wide.into_iter().for_each(|data| self.note(StoredWideData, data));
        } else if let Some(register) =
            inst.defs.is_empty().then(|| hardware_register(inst)).flatten()
        {
            self.note(SetHardwareRegister, register);
        }
    }

    fn count_vector_instructions(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        let is_mask_event = |recent: &Recent| matches!(recent.event, ReadAsMask | MaskOverwritten);
        let waits_for = |results: Dependency| {
            inst.opcode == isa::s_waitcnt_depctr::OPCODE
                && inst.uses[0].constant().is_some_and(|bits| results.is_awaited_by(bits))
        };
        if waits_for(Dependency::SCALAR_RESULTS) {
            self.recent.retain(|recent| recent.event != MaskOverwritten);
        }
        if waits_for(Dependency::VECTOR_RESULTS)
            || format.is_vmem()
            || matches!(format, Format::Ds | Format::Export)
        {
            self.recent.retain(|recent| is_mask_event(recent) || recent.event == CompareWroteExec);
        } else if format.is_valu() {
            self.vector_instruction(inst);
        } else if format.is_salu() && has_forwarding_hazards(&self.subtarget) {
            let writes = |reg: Reg| inst.defs.iter().any(|def| def.overlaps(reg));
            for Recent { event, reg, age } in std::mem::take(&mut self.recent) {
                let event = match event {
                    ReadAsMask if writes(reg) => MaskOverwritten,
                    VectorResult if writes(Reg::EXEC) => ResultBeforeExec,
                    other => other,
                };
                self.add(Recent { event, reg, age });
            }
        }
    }

    fn vector_instruction(&mut self, inst: &Inst) {
        let is_transcendental = inst.opcode.has(Traits::TRANSCENDENTAL);
        let forwards = has_forwarding_hazards(&self.subtarget);
        let follows_exec = self.recent.iter().any(|recent| recent.event == ResultBeforeExec);
        let reads_sgpr = inst.used_regs().any(|reg| reg.is_scalar() && !reg.overlaps(Reg::EXEC));
        self.recent.retain(|recent| match &mut recent.event {
            ReadAsMask => !reads_sgpr,
            MaskOverwritten => true,
            Transcendental { followed_by_another: true } if is_transcendental => false,
            event => {
                if let Transcendental { followed_by_another } = event {
                    *followed_by_another |= is_transcendental;
                }
                // The two halves of a dual-issue instruction count once.
                recent.age += u8::from(!inst.modifiers.dual);
                recent.age < event.lifetime()
            }
        });
        for &def in &inst.defs {
            let events = [
                (is_transcendental, Transcendental { followed_by_another: false }),
                (forwards && def.is_vector(), VectorResult),
                (follows_exec && def.is_vector(), ResultAfterExec),
                (def.overlaps(Reg::EXEC), CompareWroteExec),
            ];
            events
                .into_iter()
                .filter(|(happened, _)| *happened)
                .for_each(|(_, event)| self.note(event, def));
        }
        for (index, source) in inst.uses.iter().enumerate().filter(|_| forwards) {
            if let (Class::Mask | Class::Vcc, Some(mask)) =
                (inst.opcode.source_class(index), source.reg())
            {
                self.note(ReadAsMask, mask);
            }
        }
    }
}
