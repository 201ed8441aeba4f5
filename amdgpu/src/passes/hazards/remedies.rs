//! Decides what must be inserted before an instruction. It takes the instruction and the recent
//! events, and gives the wait states or the dependency wait that are still due.

use super::events::Event::*;
use super::events::{Clause, Recent, hardware_register};
use super::{Hazards, Remedy};
use crate::target::isa::{self, Behaviour, Class, Format, Traits};
use crate::target::mir::{Dependency, Encoding, Inst, Reg};
use crate::target::subtarget::Feature;

/// The most wait states that one `s_nop` gives on every chip.
pub(super) const LONGEST_NOP: u8 = 8;

impl Hazards {
    /// What must still come before `inst`.
    pub(super) fn due(&self, inst: &Inst) -> Option<Remedy> {
        let mut remedies = self.recent.iter().filter_map(|recent| self.remedy(recent, inst));
        let longest =
            |remedy: &Remedy| if let Remedy::WaitStates(count) = remedy { *count } else { 0 };
        let first = remedies.next().or_else(|| self.replay(inst))?;
        remedies.chain([first]).max_by_key(longest)
    }

    #[inline]
    fn remedy(&self, &Recent { event, reg, age }: &Recent, inst: &Inst) -> Option<Remedy> {
        let (opcode, format) = (inst.opcode, inst.opcode.format());
        let reads = |&reg: &Reg| inst.used_regs().any(|used| used.overlaps(reg));
        let reads_at = |index: usize| inst.uses[index].reg().is_some_and(|used| used.overlaps(reg));
        let is_dpp = matches!(inst.modifiers.encoding, Encoding::Dpp(_));
        let wait = |states: u8| {
            (age < states).then(|| Remedy::WaitStates((states - age).min(LONGEST_NOP)))
        };
        let wait_for = |results: Dependency| Some(Remedy::Dependency(results.operand()));
        let is_slow = format.is_valu() && self.subtarget.has(Feature::SlowForwarding);
        let writes = |reg: Reg| inst.defs.iter().any(|def| def.overlaps(reg));
        let reads_lane = || opcode.has(Traits::SCALAR_RESULT);
        let swaps_rows = opcode.has(Traits::SWAPS) && opcode != isa::v_swap_b32::OPCODE;
        let is_matrix = format == Format::Matrix;
        match event {
            MatrixWrote { states, .. } if is_matrix && (reads_at(0) || reads_at(1)) => wait(states),
            MatrixWrote { as_addend, .. } if is_matrix && reads_at(2) => {
                wait(as_addend[usize::from(inst.uses[2] != reg.into())])
            }
            MatrixWrote { states, .. } if !is_matrix && (reads(&reg) || writes(reg)) => {
                wait(states)
            }
            MatrixReads(states) if !is_matrix && writes(reg) => wait(states),
            WroteVgpr if is_matrix && reads(&reg) => wait(2),
            VectorWroteSgpr if is_matrix && reg.overlaps(Reg::EXEC) => wait(4),
            WaveMatrixWrote if is_matrix && (reads_at(0) || reads_at(1)) => Some(Remedy::VectorNop),
            // Lanes that DPP leaves alone are read from the destination.
            WroteVgpr if is_dpp && (reads(&reg) || inst.defs[0].overlaps(reg)) => wait(2),
            VectorWroteSgpr
                if format.is_vmem()
                    && self.subtarget.has(Feature::VmemReadsSgprHazard)
                    && (reads(&reg) || reg.overlaps(Reg::EXEC)) =>
            {
                wait(5)
            }
            VectorWroteSgpr if opcode.source_class(3) == Class::Vcc && reg.overlaps(Reg::VCC) => {
                wait(4)
            }
            VectorWroteSgpr
                if format == Format::Vop3
                    && opcode.source_class(1) == Class::Scalar
                    && reads_at(1) =>
            {
                wait(4)
            }
            // The same instruction may take the result as its addend at once.
            DotWrote(dot) if dot == opcode => (reads_at(0) || reads_at(1)).then(|| wait(3))?,
            DotWrote(_) if reads(&reg) || writes(reg) => wait(3),
            WroteVgpr if swaps_rows && reads(&reg) => wait(2),
            VectorWroteSgpr if swaps_rows && reg.overlaps(Reg::EXEC) => wait(4),
            VectorWroteSgpr if is_dpp && reg.overlaps(Reg::EXEC) => wait(5),
            VectorWroteSgpr
                if is_slow
                    && reg.overlaps(Reg::EXEC)
                    && (reads_lane() || opcode == isa::v_writelane_b32::OPCODE) =>
            {
                wait(4)
            }
            VectorWroteSgpr if is_slow && reads(&reg) => wait(2),
            WroteVgpr if is_slow && reads_lane() && reads(&reg) => wait(1),
            WroteTranscendental
                if is_slow && !opcode.has(Traits::TRANSCENDENTAL) && reads(&reg) =>
            {
                wait(1)
            }
            WrotePart if is_slow && (reads(&reg) || writes(reg)) => wait(1),
            ScalarWroteM0 if opcode.has(Traits::READS_M0) || opcode == isa::s_sendmsg::OPCODE => {
                wait(1)
            }
            SetHardwareRegister if hardware_register(inst) == Some(reg) => {
                let is_brief = inst.defs.is_empty() && !self.subtarget.has(Feature::SlowSetreg);
                wait(if is_brief { 1 } else { 2 })
            }
            StoredWideData if format.is_valu() && writes(reg) => wait(1 + u8::from(is_slow)),
            Transcendental { .. } if format.is_valu() && reads(&reg) => {
                wait_for(Dependency::VECTOR_RESULTS)
            }
            ResultAfterExec if format.is_valu() && reads(&reg) && self.straddles_exec(inst) => {
                wait_for(Dependency::VECTOR_RESULTS)
            }
            MaskOverwritten(results) if reads(&reg) => wait_for(results),
            // Those with a tied fourth source are `v_permlane16` and its kin.
            CompareWroteExec if format == Format::Vop3 && opcode.tied_source() == Some(3) => {
                Some(Remedy::VectorInstruction)
            }
            _ => None,
        }
    }

    /// Whether an instruction that reads a result from after a change of `exec` also reads one from
    /// just before it. Ages that were merged from several paths cannot be compared.
    fn straddles_exec(&self, inst: &Inst) -> bool {
        let mut earlier = self.recent.iter().filter(|recent| recent.event == ResultBeforeExec);
        earlier.any(|write| inst.used_regs().any(|source| source.overlaps(write.reg)))
    }

    /// After a page fault a whole run of memory instructions is issued again, so none of them may
    /// overwrite what one reads, and a store may not follow a load.
    fn replay(&self, inst: &Inst) -> Option<Remedy> {
        let clause = Clause::of(inst)?;
        let regs = |event| {
            self.recent.iter().filter(move |recent| recent.event == event).map(|recent| recent.reg)
        };
        regs(ClauseWrote(clause)).next()?;
        let is_read = |def: Reg| {
            regs(ClauseRead(clause)).chain(inst.used_regs()).any(|read| read.overlaps(def))
        };
        let stores = !matches!(inst.opcode.behaviour(), Behaviour::Load { .. });
        let mut written = regs(ClauseWrote(clause)).chain(inst.defs.iter().copied());
        (stores || written.any(is_read)).then_some(Remedy::WaitStates(1))
    }
}
