//! The simulator's main loop. It takes a wave and runs it to its next barrier or its end, checking
//! each instruction before it issues. Scalar and control instructions run here, and the others are
//! handed on.

use eggfold_engine::launch::Host;
use eggfold_engine::semantics::FloatMode;
use smallvec::SmallVec;

use super::counters::Stream;
use super::dispatch::Dispatch;
use super::meaning::Meaning;
use super::memory::{CODE_BASE, PRIVATE_APERTURE, SHARED_APERTURE};
use super::wave::{Wave, check_registers};
use super::{Fault, FaultKind, matrix, trap};
use crate::target::isa::{self, Behaviour, Branch, Format, Opcode, Role, Traits};
use crate::target::mir::{Counts, HardwareField, Inst, Operand, Reg};

/// Why a wave stopped running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Barrier,
    End,
}

/// The hardware register that holds the high bits of the apertures.
const MEMORY_BASES: u8 = 15;
/// In a set of indexed operands, the bit of the def. Those below are the sources'.
const INDEXED_DEF: usize = 3;

pub(super) fn unsupported(inst: &Inst) -> Fault {
    Fault::new(
        FaultKind::Unsupported,
        format!("the simulator does not model this use of `{:?}`", inst.opcode),
    )
}

impl Dispatch<'_> {
    /// Runs a wave to its next barrier or its end.
    pub(super) fn run(&mut self, wave: &mut Wave, step_limit: u64) -> Result<Stop, Fault> {
        loop {
            let pc = wave.pc;
            wave.steps += 1;
            let outcome = match wave.steps > step_limit {
                true => Err(Fault::new(
                    FaultKind::StepLimit,
                    "the run has not ended within its limit of steps",
                )),
                false => self.step(wave),
            };
            match outcome {
                Ok(None) => {}
                Ok(Some(stop)) => return self.lds.settle().map(|()| stop),
                Err(fault) => {
                    let statement = self.program.code.get(pc).or(self.program.code.last());
                    return Err(Fault {
                        offset: statement.map_or(0, |statement| statement.offset),
                        printed: self.host.printed(),
                        ..fault
                    });
                }
            }
        }
    }

    /// Checks that the instruction at `pc` may run now, and counts it.
    pub(super) fn issue(&mut self, wave: &Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        self.executed[pc] += 1;
        check_registers(inst, self.kernel)?;
        trap::check_may_run(wave, inst)?;
        wave.counters.check(inst)?;
        wave.hazards.check(inst)
    }

    fn step(&mut self, wave: &mut Wave) -> Result<Option<Stop>, Fault> {
        let (program, pc) = (self.program, wave.pc);
        let falls_out = || Fault::new(FaultKind::Trap, "control runs past the end of a function");
        let inst = &program.code.get(pc).ok_or_else(falls_out)?.inst;
        self.issue(wave, inst, pc)?;
        wave.pc += 1;
        let format = inst.opcode.format();
        if format.is_valu() || format.is_vmem() || format == Format::Ds {
            wave.steps += u64::from(wave.exec().count_ones() / 4);
        }
        self.lds.site = program.code[pc].offset;
        let mut stop = None;
        match (format, inst.opcode.behaviour()) {
            (format, _) if format.is_valu() && inst.modifiers.dual => self.dual(wave, inst, pc)?,
            (_, Behaviour::Matrix(shape)) => matrix::run(wave, inst, shape, &self.kernel.subtarget),
            (format, _) if format.is_valu() => self.vector(wave, inst, pc)?,
            (format, _) if format.is_memory() => self.access(wave, inst)?,
            (_, Behaviour::Alu | Behaviour::SaveExec) => self.scalar(wave, inst, pc)?,
            (_, Behaviour::Branch(condition)) => branch(wave, inst, condition),
            _ => stop = self.special(wave, inst, pc)?,
        }
        if !inst.modifiers.dual {
            wave.hazards.record(inst, &wave.counters);
        }
        let jumps = inst.opcode.ends_flow() || inst.opcode == isa::s_swappc_b64::OPCODE;
        let falls_through = wave.pc > pc && wave.pc <= pc + 2 && !jumps;
        if falls_through && program.ends.binary_search(&wave.pc).is_ok() {
            return Err(falls_out());
        }
        Ok(stop)
    }

    /// Both halves read their sources before either writes.
    fn dual(&mut self, wave: &mut Wave, first: &Inst, pc: usize) -> Result<(), Fault> {
        let second = &self.program.code[pc + 1].inst;
        let is_half =
            |inst: &Inst| inst.opcode.has(Traits::DUAL) || inst.opcode.has(Traits::DUAL_SECOND);
        if !is_half(first) || !is_half(second) || wave.size != 32 {
            return Err(unsupported(first));
        }
        self.issue(wave, second, pc + 1)?;
        let index = first.defs[0].index as usize;
        let mut held = wave.vgprs[index];
        self.vector(wave, first, pc)?;
        std::mem::swap(&mut held, &mut wave.vgprs[index]);
        self.vector(wave, second, pc + 1)?;
        wave.vgprs[index] = held;
        wave.hazards.record(first, &wave.counters);
        wave.hazards.record(second, &wave.counters);
        wave.pc += 1;
        Ok(())
    }

    pub(super) fn scalar_source(&self, wave: &Wave, source: Operand, pc: usize) -> u64 {
        source.reg().map_or_else(|| self.literal(source, pc), |reg| wave.scalar(reg))
    }

    fn scalar(&self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        let sources: SmallVec<[u64; 4]> =
            inst.uses.iter().map(|&source| self.scalar_source(wave, source, pc)).collect();
        let is_float = inst.opcode.op(Role::Result).is_some_and(|op| op.is_arithmetic());
        let mode = if is_float { wave.float_mode()? } else { FloatMode::default() };
        let meaning = |role| Meaning::of(inst.opcode, role, mode)?.apply(&sources);
        let result = meaning(Role::Result).ok_or_else(|| unsupported(inst))?;
        if let Behaviour::SaveExec = inst.opcode.behaviour() {
            wave.set_scalar(inst.defs[0], sources[1]);
            wave.set_scalar(inst.defs[1], result);
        } else {
            wave.set_scalar(inst.defs[0], result);
        }
        if inst.opcode.writes_scc() {
            wave.set_scalar(Reg::SCC, meaning(Role::Second).unwrap_or(result));
        }
        Ok(())
    }

    fn special(&mut self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<Option<Stop>, Fault> {
        let sources: SmallVec<[u64; 4]> =
            inst.uses.iter().map(|&source| self.scalar_source(wave, source, pc)).collect();
        let next = CODE_BASE + self.program.code[pc].address + 4;
        let is = |opcode: Opcode| inst.opcode == opcode;
        match () {
            _ if is(isa::s_endpgm::OPCODE) => return Ok(Some(Stop::End)),
            _ if is(isa::s_barrier::OPCODE) => return Ok(Some(Stop::Barrier)),
            _ if is(isa::s_barrier_signal::OPCODE) => wave.signalled = Some(wave.counters.progress),
            _ if is(isa::s_barrier_wait::OPCODE) && wave.signalled.is_none() => {
                let message = "it waits for a barrier that it has not signalled";
                return Err(Fault::new(FaultKind::MissingBarrier, message));
            }
            _ if is(isa::s_barrier_wait::OPCODE) => return Ok(Some(Stop::Barrier)),
            _ if is(isa::s_sleep::OPCODE) => self.let_host_serve(),
            _ if wave.counters.run_on_one_counter(inst) => {}
            _ if is(isa::s_waitcnt::OPCODE) => wave.counters.wait(Counts::from_bits(sources[0])),
            // Nothing receives an export, but it holds its registers all the same.
            _ if is(isa::export::OPCODE) => wave.counters.export(inst),
            _ if trap::takes_part(inst.opcode) => {
                if is(isa::s_sendmsg_rtn_b32::OPCODE) {
                    wave.counters.issue(inst, &[Stream::Scalar])?;
                }
                self.trap(wave, inst, sources[0])?;
            }
            _ if is(isa::s_code_end::OPCODE) => {
                return Err(Fault::new(FaultKind::Trap, "control runs past the end of the code"));
            }
            _ if is(isa::s_getpc_b64::OPCODE) => wave.set_scalar(inst.defs[0], next),
            _ if is(isa::s_setpc_b64::OPCODE) || is(isa::s_swappc_b64::OPCODE) => {
                let found = self
                    .program
                    .code
                    .binary_search_by_key(&sources[0], |at| CODE_BASE + at.address);
                wave.pc = found.map_err(|_| {
                    Fault::new(FaultKind::Trap, "it jumps to where there is no instruction")
                })?;
                inst.defs.iter().for_each(|&link| wave.set_scalar(link, next));
            }
            _ if is(isa::s_denorm_mode::OPCODE) => wave.mode.set_denormals(sources[0]),
            _ if is(isa::s_round_mode::OPCODE) => wave.mode.set_rounding(sources[0]),
            _ if inst.opcode.format() == Format::Sop
                && inst.source_class(0) == isa::Class::Immediate =>
            {
                hardware_register(wave, inst, &sources)?;
            }
            _ if is(isa::s_set_gpr_idx_on::OPCODE) => {
                wave.set_scalar(Reg::M0, sources[0] & 0xff | (sources[1] & 15) << 12);
                wave.indexed = sources[1] as u8;
            }
            _ if is(isa::s_set_gpr_idx_off::OPCODE) => wave.indexed = 0,
            _ if inst.opcode.has(Traits::READS_M0) => {
                if let Some(moved) = self.relative(wave, inst, isa::s_mov_b32::OPCODE)? {
                    wave.set_scalar(moved.defs[0], self.scalar_source(wave, moved.uses[0], pc));
                }
            }
            // What is left changes only timing or caches.
            _ if inst.opcode.format() == Format::Sopp => {}
            _ => return Err(unsupported(inst)),
        }
        Ok(None)
    }

    /// The plain move that an `s_movrel*` or `v_movrel*` comes to.
    pub(super) fn relative(
        &self,
        wave: &Wave,
        inst: &Inst,
        plain: Opcode,
    ) -> Result<Option<Inst>, Fault> {
        let moves_source =
            [isa::s_movrels_b32::OPCODE, isa::v_movrels_b32::OPCODE].contains(&inst.opcode);
        let moved = Inst::new(plain, &inst.defs, &inst.uses[..1]);
        self.indexed(
            wave,
            moved,
            if moves_source { 1 } else { 1 << INDEXED_DEF },
            wave.scalar(Reg::M0),
        )
    }

    /// Adds `index` to the register of each operand in the set `operands`.
    ///
    /// An index out of range is only poison in IR, so it is no fault: as on hardware, such a source
    /// is register 0, and an instruction with such a def is dropped.
    pub(super) fn indexed(
        &self,
        wave: &Wave,
        mut inst: Inst,
        operands: u8,
        index: u64,
    ) -> Result<Option<Inst>, Fault> {
        let is_vector = inst.opcode.format().is_valu();
        let sources =
            inst.uses.iter_mut().take(INDEXED_DEF).enumerate().filter_map(|(bit, source)| {
                match source {
                    Operand::Reg(reg) => Some((bit, reg)),
                    _ => None,
                }
            });
        for (bit, reg) in sources.chain(inst.defs.first_mut().map(|def| (INDEXED_DEF, def))) {
            if operands >> bit & 1 == 1 && reg.is_vector() == is_vector {
                let limit = if is_vector {
                    self.kernel.vgprs
                } else {
                    self.kernel.sgprs.min(Reg::VCC.index)
                };
                match (u64::from(reg.end()) + index <= limit.into(), bit) {
                    (true, _) => reg.index += index as u32,
                    (false, INDEXED_DEF) => return Ok(None),
                    (false, _) => reg.index = 0,
                }
            }
        }
        wave.counters.check(&inst).map(|()| Some(inst))
    }
}

fn branch(wave: &mut Wave, inst: &Inst, condition: Branch) {
    let is_taken = match condition {
        Branch::Always => true,
        Branch::Scc(if_set) | Branch::Vcc(if_set) | Branch::Exec(if_set) => {
            inst.used_regs().any(|reg| wave.scalar(reg) != 0) == if_set
        }
    };
    wave.pc = inst.target().filter(|_| is_taken).map_or(wave.pc, |target| target.index());
}

/// Runs `s_getreg_b32` and the forms of `s_setreg_b32`.
fn hardware_register(wave: &mut Wave, inst: &Inst, sources: &[u64]) -> Result<(), Fault> {
    let field = HardwareField::from_bits(sources[0]);
    let half =
        HardwareField::FLAT_SCRATCH.iter().position(|known| known.register == field.register);
    let base = half.map(|half| Reg::FLAT_SCRATCH.unit(half as u32));
    let old = match (field.register, base) {
        (_, Some(base)) => wave.scalar(base),
        (MEMORY_BASES, _) if !inst.defs.is_empty() => {
            SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48
        }
        (register, _) if register == HardwareField::MODE.register => wave.mode.0.into(),
        _ => return Err(unsupported(inst)),
    };
    let mask = ((1 << field.width) - 1) << field.offset;
    let new = sources.get(1).map(|value| old & !mask | value << field.offset & mask);
    match (new, base) {
        (None, _) => wave.set_scalar(inst.defs[0], (old & mask) >> field.offset),
        (Some(new), Some(base)) => wave.set_scalar(base, new),
        (Some(new), None) => wave.mode.0 = new as u32,
    }
    Ok(())
}
