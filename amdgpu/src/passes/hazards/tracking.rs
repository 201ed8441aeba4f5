//! The transfer function of the hazard pass. It takes the recent events and one instruction, ages
//! or ends the events that the instruction affects, and adds those that it starts.

use super::events::Event::*;
use super::events::{Clause, Recent, hardware_register, moves_result};
use super::{Hazards, counts_vector_instructions, has_forwarding_hazards};
use crate::target::isa::matrix::Matrix;
use crate::target::isa::{self, Class, Format, Traits};
use crate::target::mir::{Dependency, Inst, Reg};
use crate::target::subtarget::Feature;

impl Hazards {
    /// Moves past an instruction.
    pub(super) fn advance(&mut self, inst: &Inst) {
        if inst.opcode.format() == Format::Pseudo {
        } else if self.subtarget.has(Feature::WaitStates) {
            self.count_wait_states(inst);
        } else if counts_vector_instructions(&self.subtarget) {
            self.count_vector_instructions(inst);
        }
    }

    fn count_wait_states(&mut self, inst: &Inst) {
        let (format, subtarget) = (inst.opcode.format(), self.subtarget);
        let is_nop = inst.opcode == isa::s_nop::OPCODE;
        let states = 1 + if is_nop { inst.uses[0].constant().unwrap_or(0) as u8 & 15 } else { 0 };
        let running = Clause::of(inst).filter(|_| subtarget.has(Feature::Xnack));
        self.recent.retain(|recent| match recent.event {
            ClauseWrote(clause) | ClauseRead(clause) => running == Some(clause),
            event => {
                recent.age += states;
                recent.age < event.lifetime()
            }
        });
        if let Some(matrix) = inst.opcode.matrix() {
            return self.start_matrix(inst, matrix);
        }
        for &def in &inst.defs {
            match format.is_valu() {
                true if def.is_scalar() => self.note(VectorWroteSgpr, def),
                true if subtarget.has(Feature::Dpp) => self.note(WroteVgpr, def),
                false if def == Reg::M0 && subtarget.has(Feature::M0WriteHazard) => {
                    self.note(ScalarWroteM0, def)
                }
                _ => {}
            }
        }
        if subtarget.has(Feature::SlowForwarding)
            && let Some(&def) = inst.defs.first().filter(|def| format.is_valu() && def.is_vector())
        {
            if inst.opcode.has(Traits::TRANSCENDENTAL) {
                self.note(WroteTranscendental, def);
            }
            if moves_result(inst) {
                self.note(WrotePart, def);
            }
        }
        if inst.opcode.has(Traits::DOT) && subtarget.has(Feature::Mfma) {
            self.note(DotWrote(inst.opcode), inst.defs[0]);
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

    /// The longer an MFMA runs, the later it reads its addend and writes its result.
    fn start_matrix(&mut self, inst: &Inst, matrix: &Matrix) {
        let (passes, subtarget) = (matrix.passes_on(&self.subtarget), self.subtarget);
        let is_cdna3 = subtarget.has(Feature::Cdna3Mfma);
        let is_on_vector_unit = is_cdna3 && matrix.is_single_precision();
        let extra = u8::from(subtarget.has(Feature::Cdna4Mfma));
        let (states, overlapped) = match is_on_vector_unit {
            true => (passes + 2, passes),
            false => (passes + 3 + extra, passes + u8::from(is_cdna3) + extra),
        };
        let same = if is_cdna3 && passes == 2 { 2 } else { 0 };
        self.note(MatrixWrote { states, as_addend: [same, overlapped] }, inst.defs[0]);
        if let Some(addend) = inst.uses[2].reg().filter(|_| !is_on_vector_unit) {
            self.note(MatrixReads(passes - 1), addend);
        }
    }

    fn count_vector_instructions(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        let is_mask_event =
            |recent: &Recent| matches!(recent.event, ReadAsMask | MaskOverwritten(_));
        let waits_for = |results: Dependency| {
            inst.opcode == isa::s_waitcnt_depctr::OPCODE
                && inst.uses[0].constant().is_some_and(|bits| results.is_awaited_by(bits))
        };
        if has_forwarding_hazards(&self.subtarget) {
            self.recent
                .retain(|recent| !matches!(recent.event, MaskOverwritten(it) if waits_for(it)));
            self.track_masks(inst);
        }
        if waits_for(Dependency::VECTOR_RESULTS)
            || format.is_vmem()
            || matches!(format, Format::Ds | Format::Export)
        {
            self.recent.retain(|recent| {
                is_mask_event(recent) || matches!(recent.event, CompareWroteExec | WaveMatrixWrote)
            });
        } else if format.is_valu() {
            self.vector_instruction(inst);
        } else if format.is_salu() && inst.defs.iter().any(|def| def.overlaps(Reg::EXEC)) {
            for Recent { event, reg, age } in std::mem::take(&mut self.recent) {
                let event = if event == VectorResult { ResultBeforeExec } else { event };
                self.add(Recent { event, reg, age });
            }
        }
    }

    /// No distance is known to be safe between reading a mask and overwriting it.
    fn track_masks(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        for &def in inst.defs.iter().filter(|def| def.is_scalar()) {
            let before = self.recent.len();
            self.recent.retain(|recent| recent.event != ReadAsMask || !recent.reg.overlaps(def));
            let results = match format.is_valu() {
                _ if self.recent.len() == before || format == Format::Smem => continue,
                true if def.overlaps(Reg::VCC) => Dependency::VECTOR_VCC,
                true => Dependency::VECTOR_SGPRS,
                false => Dependency::SCALAR_RESULTS,
            };
            self.note(MaskOverwritten(results), def);
        }
        for (index, source) in inst.uses.iter().enumerate().filter(|_| format.is_valu()) {
            if let (Class::Mask | Class::Vcc, Some(mask)) =
                (inst.opcode.source_class(index), source.reg())
                && !mask.overlaps(Reg::EXEC)
            {
                (0..mask.count).for_each(|unit| self.note(ReadAsMask, mask.unit(unit.into())));
            }
        }
    }

    fn vector_instruction(&mut self, inst: &Inst) {
        let is_transcendental =
            inst.opcode.has(Traits::TRANSCENDENTAL) && self.subtarget.has(Feature::TransUseHazard);
        let forwards = has_forwarding_hazards(&self.subtarget);
        let follows_exec = self.recent.iter().any(|recent| recent.event == ResultBeforeExec);
        self.recent.retain(|recent| match &mut recent.event {
            ReadAsMask | MaskOverwritten(_) => true,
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
                (inst.opcode.matrix().is_some(), WaveMatrixWrote),
            ];
            events
                .into_iter()
                .filter(|(happened, _)| *happened)
                .for_each(|(_, event)| self.note(event, def));
        }
    }
}
