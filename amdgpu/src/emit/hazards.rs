//! The distances that hardware does not keep by itself. The compiler inserts the remedy that
//! [`Hazards::due`] names, and the simulator faults where it is missing.

use smallvec::SmallVec;

use super::dataflow::{self, State};
use crate::isa::{self, Behaviour, Class, Format, Traits};
use crate::mir::{Encoding, Function, HardwareField, Inst, Operand, Reg};
use crate::subtarget::{Feature, Subtarget};

/// The operand of `s_waitcnt_depctr` that waits for all VGPR results, and its field.
const VECTOR_RESULTS: (u64, u64) = (0x0fff, 0xf000);
/// The same for the scalar ALU's SGPR results.
const SCALAR_RESULTS: (u64, u64) = (0xfffe, 0x0001);

/// How many instructions of a run llc looks back over.
const CHECKED_CLAUSE: u8 = 5;

/// Something that happened to a register lately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Event {
    // These age by wait states.
    VectorWroteSgpr,
    WroteVgpr,
    ScalarWroteM0,
    /// Its register's index is that of the hardware register.
    SetHardwareRegister,
    StoredWideData,
    // These last to the end of a run of scalar, or of vector, memory instructions.
    ClauseWrote {
        scalar: bool,
    },
    ClauseRead {
        scalar: bool,
    },
    // These age by vector ALU instructions.
    Transcendental {
        followed_by_another: bool,
    },
    VectorResult,
    ResultBeforeExec,
    ResultAfterExec,
    CompareWroteExec,
    // These last until something ends them.
    ReadAsMask,
    MaskOverwritten,
}

use Event::*;

impl Event {
    /// The age at which it stops mattering.
    fn lifetime(self) -> u8 {
        match self {
            ScalarWroteM0 | StoredWideData | CompareWroteExec => 1,
            WroteVgpr | SetHardwareRegister => 2,
            VectorResult => 3,
            VectorWroteSgpr | ResultAfterExec => 5,
            Transcendental { .. } => 6,
            ResultBeforeExec => 8,
            ClauseWrote { .. } | ClauseRead { .. } | ReadAsMask | MaskOverwritten => u8::MAX,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Recent {
    event: Event,
    reg: Reg,
    age: u8,
}

/// What must come before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    WaitStates(u8),
    /// `s_waitcnt_depctr` with this operand.
    Dependency(u64),
    VectorInstruction,
}

/// The recent events of one wave, or of all paths to one point.
#[derive(Clone, Debug)]
pub(crate) struct Hazards {
    subtarget: Subtarget,
    recent: SmallVec<[Recent; 8]>,
    /// It follows one wave, and asks no more than llc ensures.
    is_lenient: bool,
}

pub(super) fn insert(function: &mut Function, subtarget: &Subtarget) {
    if subtarget.has(Feature::WaitStates) || subtarget.has(Feature::TransUseHazard) {
        dataflow::run(function, Hazards::new(subtarget));
    }
    if has_forwarding_hazards(subtarget) {
        function.blocks.iter_mut().for_each(|block| keep_distances(&mut block.insts));
    }
}

fn has_forwarding_hazards(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::Wave64ForwardingHazards) && subtarget.wave_size() == 64
}

/// A wait after `s_getpc_b64` moves the relative literals that follow away from it.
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

fn hardware_register(inst: &Inst) -> Option<Reg> {
    let opcodes =
        [isa::s_getreg_b32::OPCODE, isa::s_setreg_b32::OPCODE, isa::s_setreg_imm32_b32::OPCODE];
    let bits = opcodes.contains(&inst.opcode).then(|| inst.uses[0].constant())??;
    Some(Reg::sgprs(HardwareField::from_bits(bits).register.into(), 1))
}

impl Hazards {
    pub(crate) fn new(subtarget: &Subtarget) -> Hazards {
        Hazards { subtarget: *subtarget, recent: SmallVec::new(), is_lenient: false }
    }

    /// For a simulated wave.
    pub(crate) fn lenient(subtarget: &Subtarget) -> Hazards {
        Hazards { is_lenient: true, ..Hazards::new(subtarget) }
    }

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
        let vector_results = |why| Some((Remedy::Dependency(VECTOR_RESULTS.0), why));
        match event {
            // Lanes that DPP leaves alone are read from the destination.
            WroteVgpr if is_dpp && (reads(reg) || inst.defs[0].overlaps(reg)) => {
                wait(2, "DPP reads a VGPR that was just written")
            }
            VectorWroteSgpr
                if format.is_vmem()
                    && self.subtarget.has(Feature::MoreWaitStates)
                    && reads(reg) =>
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
            MaskOverwritten if (format.is_valu() || format.is_salu()) && reads(reg) => Some((
                Remedy::Dependency(SCALAR_RESULTS.0),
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
        let scalar = clause_kind(inst)?;
        let regs = |event| {
            self.recent.iter().filter(move |recent| recent.event == event).map(|recent| recent.reg)
        };
        regs(ClauseWrote { scalar }).next()?;
        let is_read = |def: Reg| {
            regs(ClauseRead { scalar }).chain(inst.used_regs()).any(|read| read.overlaps(def))
        };
        let stores = !matches!(inst.opcode.behaviour(), Behaviour::Load { .. });
        let mut written = regs(ClauseWrote { scalar }).chain(inst.defs.iter().copied());
        (stores || written.any(is_read)).then_some((
            Remedy::WaitStates(1),
            "its run of memory instructions could not be replayed",
        ))
    }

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
        let clause = clause_kind(inst).filter(|_| subtarget.has(Feature::Xnack));
        self.recent.retain(|recent| match recent.event {
            ClauseWrote { scalar } | ClauseRead { scalar } => {
                recent.age += u8::from(self.is_lenient);
                clause == Some(scalar) && recent.age < CHECKED_CLAUSE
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
        if let Some(scalar) = clause {
            inst.defs.iter().for_each(|&def| self.note(ClauseWrote { scalar }, def));
            inst.used_regs().for_each(|reg| self.note(ClauseRead { scalar }, reg));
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
        let waits_for = |(_, field): (u64, u64)| {
            inst.opcode == isa::s_waitcnt_depctr::OPCODE
                && inst.uses[0].constant().is_some_and(|bits| bits & field == 0)
        };
        if waits_for(SCALAR_RESULTS) {
            self.recent.retain(|recent| recent.event != MaskOverwritten);
        }
        if waits_for(VECTOR_RESULTS)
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

/// Whether the instruction belongs in a run of scalar memory instructions, if in any.
#[inline]
fn clause_kind(inst: &Inst) -> Option<bool> {
    let format = inst.opcode.format();
    (format == Format::Smem || format.is_vmem()).then_some(format == Format::Smem)
}

impl State for Hazards {
    fn merge(&mut self, other: &Hazards) -> bool {
        other.recent.iter().fold(false, |changed, &recent| self.add(recent) | changed)
    }

    fn step(&mut self, inst: &Inst, mut insert: impl FnMut(Inst)) {
        while let Some((remedy, _)) = self.due(inst) {
            let remedy = match remedy {
                Remedy::WaitStates(count) => {
                    Inst::immediate(isa::s_nop::OPCODE, (count - 1).into())
                }
                Remedy::Dependency(bits) => Inst::immediate(isa::s_waitcnt_depctr::OPCODE, bits),
                Remedy::VectorInstruction => {
                    let any = Reg::vgprs(0, 1);
                    Inst::new(isa::v_mov_b32::OPCODE, &[any], &[any.into()])
                }
            };
            self.advance(&remedy);
            insert(remedy);
        }
        self.advance(inst);
    }
}
