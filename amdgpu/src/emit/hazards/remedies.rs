//! Which recent events are too close to an instruction, and what would part them.

use super::events::Event::*;
use super::events::{Clause, Recent, hardware_register};
use super::{Hazards, Remedy};
use crate::isa::{self, Behaviour, Class, Format, Traits};
use crate::mir::{Dependency, Encoding, Inst, Reg};
use crate::subtarget::Feature;

impl Hazards {
    /// What must still come before `inst`, and why.
    pub(crate) fn due(&self, inst: &Inst) -> Option<(Remedy, &'static str)> {
        let mut remedies = self.recent.iter().filter_map(|recent| self.remedy(recent, inst));
        let longest = |(remedy, _): &(Remedy, &str)| {
            if let Remedy::WaitStates(count) = remedy { *count } else { 0 }
        };
        let first = remedies.next().or_else(|| self.replay(inst))?;
        remedies.chain([first]).max_by_key(longest)
    }

    #[inline]
    fn remedy(
        &self,
        &Recent { event, reg, age }: &Recent,
        inst: &Inst,
    ) -> Option<(Remedy, &'static str)> {
        let (opcode, format) = (inst.opcode, inst.opcode.format());
        let reads = |reg: Reg| inst.used_regs().any(|used| used.overlaps(reg));
        let reads_at = |index: usize| inst.uses[index].reg().is_some_and(|used| used.overlaps(reg));
        let is_dpp = matches!(inst.modifiers.encoding, Encoding::Dpp(_));
        let wait =
            |states: u8, why| (age < states).then(|| (Remedy::WaitStates(states - age), why));
        let vector_results =
            |why| Some((Remedy::Dependency(Dependency::VECTOR_RESULTS.operand()), why));
        match event {
            // Lanes that DPP leaves alone are read from the destination.
            WroteVgpr if is_dpp && (reads(reg) || inst.defs[0].overlaps(reg)) => {
                wait(2, "DPP reads a VGPR that was just written")
            }
            VectorWroteSgpr
                if format.is_vmem()
                    && self.subtarget.has(Feature::MoreWaitStates)
                    && (reads(reg) || reg.overlaps(Reg::EXEC)) =>
            {
                wait(5, "vector memory reads an SGPR that the vector ALU just wrote")
            }
            VectorWroteSgpr if opcode.source_class(3) == Class::Vcc && reg.overlaps(Reg::VCC) => {
                wait(4, "it reads a vcc that the vector ALU just wrote")
            }
            VectorWroteSgpr
                if format == Format::Vop3
                    && opcode.source_class(1) == Class::Scalar
                    && reads_at(1) =>
            {
                wait(4, "its lane number comes from an SGPR that the vector ALU just wrote")
            }
            VectorWroteSgpr if is_dpp && reg.overlaps(Reg::EXEC) => {
                wait(5, "DPP follows a vector write of exec")
            }
            ScalarWroteM0 if opcode.has(Traits::READS_M0) || opcode == isa::s_sendmsg::OPCODE => {
                wait(1, "it reads an m0 that was just written")
            }
            SetHardwareRegister if hardware_register(inst) == Some(reg) => {
                let is_brief = inst.defs.is_empty() && !self.subtarget.has(Feature::MoreWaitStates);
                wait(if is_brief { 1 } else { 2 }, "its hardware register was just set")
            }
            StoredWideData if format.is_valu() && inst.defs.iter().any(|def| def.overlaps(reg)) => {
                wait(1, "it overwrites the data of a store of more than 64 bits")
            }
            Transcendental { .. } if format.is_valu() && reads(reg) => {
                vector_results("it reads the result of a recent transcendental")
            }
            ResultAfterExec if format.is_valu() && reads(reg) && self.straddles_exec(inst) => {
                vector_results("it reads results from both sides of a recent change of exec")
            }
            MaskOverwritten(results) if reads(reg) => Some((
                Remedy::Dependency(results.operand()),
                "it reads an SGPR that was a mask and is just overwritten",
            )),
            CompareWroteExec if format == Format::Vop3 && opcode.tied_source() == Some(3) => Some(
                (Remedy::VectorInstruction, "it permutes lanes right after a compare wrote exec"),
            ),
            _ => None,
        }
    }

    /// Whether an instruction that reads a result from after a change of `exec` also reads one from
    /// just before it. Ages that were merged from several paths cannot be compared.
    fn straddles_exec(&self, inst: &Inst) -> bool {
        let writes = |source: Reg| {
            let is_write =
                |recent: &&Recent| matches!(recent.event, ResultBeforeExec | ResultAfterExec);
            self.recent.iter().filter(is_write).filter(move |recent| recent.reg.overlaps(source))
        };
        if !self.is_lenient {
            return inst.used_regs().flat_map(writes).any(|write| write.event == ResultBeforeExec);
        }
        let last_writes =
            || inst.used_regs().filter_map(|source| writes(source).min_by_key(|write| write.age));
        let youngest =
            |event| last_writes().filter(|write| write.event == event).map(|write| write.age).min();
        youngest(ResultBeforeExec)
            .zip(youngest(ResultAfterExec))
            .is_some_and(|(before, after)| before <= after + 3)
    }

    /// After a page fault a whole run of memory instructions is issued again, so none of them may
    /// overwrite what one reads, and a store may not follow a load.
    fn replay(&self, inst: &Inst) -> Option<(Remedy, &'static str)> {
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
        (stores || written.any(is_read)).then_some((
            Remedy::WaitStates(1),
            "its run of memory instructions could not be replayed",
        ))
    }
}
