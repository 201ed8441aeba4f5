//! The hazards of gfx7 and gfx9, whose clock counts wait states: one for each instruction, and
//! `n + 1` for `s_nop n`.
//!
//! The distances are those of the manuals' table "Required Software-inserted Wait States". The stale
//! `vccz` flag and the limits on a replayed clause are errata that LLVM documents.

use std::collections::VecDeque;

use super::matrix::MatrixUnit;
use crate::simulator::counters::Counters;
use crate::simulator::wave::{SLOTS, slots};
use crate::target::isa::{self, Behaviour, Branch, Format, Opcode, Traits};
use crate::target::mir::{Encoding, HardwareField, Inst, Modifiers, Reg};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The first instruction of a row of the table.
#[derive(Clone, Copy)]
enum Cause {
    VectorWrite,
    ScalarWrite,
    /// A store or an atomic with more than 64 bits of data, which it reads late.
    WideStore,
    Transcendental,
    /// A result that SDWA or `op_sel` puts elsewhere than at bit 0, or cuts short.
    ShiftedResult,
    /// A dot product, on a chip with matrix cores.
    Dot,
}

/// The clock starts here, so that a stamp of zero is long ago.
const START: u64 = 16;
/// How many earlier instructions of a clause are checked. llc keeps no longer clause replayable.
const CLAUSE_WINDOW: usize = 5;

const SETREG: [Opcode; 2] = [isa::s_setreg_b32::OPCODE, isa::s_setreg_imm32_b32::OPCODE];
const DIV_FMAS: [Opcode; 2] = [isa::v_div_fmas_f32::OPCODE, isa::v_div_fmas_f64::OPCODE];
const ONE_LANE: [Opcode; 2] = [isa::v_readlane_b32::OPCODE, isa::v_writelane_b32::OPCODE];
const READS_M0: [Opcode; 3] =
    [isa::s_sendmsg::OPCODE, isa::s_movrels_b32::OPCODE, isa::s_movreld_b32::OPCODE];

pub(in crate::simulator) struct WaitStates {
    is_gfx9: bool,
    is_cdna3: bool,
    has_slow_dots: bool,
    replays_clauses: bool,
    now: u64,
    /// By register and [`Cause`]: the time just after the last such instruction.
    stamps: [[u64; 6]; SLOTS],
    /// By hardware register: the time just after it was last set.
    set_at: [u64; 64],
    /// The last few of the memory instructions of one kind that have just run back to back.
    clause: VecDeque<Inst>,
    /// The flag that says whether `vcc` is zero may be wrong.
    vccz_is_stale: bool,
    matrices: MatrixUnit,
}

fn hardware_register(inst: &Inst) -> usize {
    HardwareField::from_bits(inst.uses[0].constant().unwrap_or(0)).register.into()
}

fn share_clause(first: &Inst, second: &Inst) -> bool {
    let formats = [first, second].map(|inst| inst.opcode.format());
    formats == [Format::Smem; 2] || formats.into_iter().all(Format::is_vmem)
}

impl WaitStates {
    pub(super) fn new(subtarget: &Subtarget) -> WaitStates {
        WaitStates {
            is_gfx9: subtarget.generation() == Generation::Gfx9,
            is_cdna3: subtarget.has(Feature::SlowForwarding),
            has_slow_dots: subtarget.has(Feature::Mfma),
            replays_clauses: subtarget.has(Feature::Xnack),
            now: START,
            stamps: [[0; 6]; SLOTS],
            set_at: [0; 64],
            clause: VecDeque::new(),
            vccz_is_stale: false,
            matrices: MatrixUnit::new(subtarget),
        }
    }

    /// The time of the latest instruction of this kind on any of these registers.
    fn last(&self, cause: Cause, regs: impl IntoIterator<Item = Reg>) -> u64 {
        let slots = regs.into_iter().flat_map(slots);
        slots.map(|slot| self.stamps[slot][cause as usize]).max().unwrap_or(0)
    }

    fn require(&self, states: u64, since: u64, why: &str) -> Result<(), String> {
        match (since + states).saturating_sub(self.now) {
            0 => Ok(()),
            missing => Err(format!("{why}, and needs {missing} more wait states before it")),
        }
    }

    pub(super) fn check(&self, inst: &Inst) -> Result<(), String> {
        if self.has_slow_dots {
            // One dot product may add to another's result at once.
            let factors = if inst.opcode.has(Traits::DOT) { 2 } else { inst.uses.len() };
            let read = inst.uses[..factors].iter().filter_map(|source| source.reg());
            self.require(3, self.last(Cause::Dot, read), "it reads the result of a dot product")?;
        }
        self.matrices.demands(inst).try_for_each(|(time, why)| self.require(0, time, why))?;
        match inst.opcode.format() {
            format if format.is_valu() => self.check_vector(inst),
            format if format.is_vmem() && self.is_gfx9 => {
                let sgprs = inst.used_regs().filter(|reg| reg.is_scalar()).chain([Reg::EXEC]);
                let why = "vector memory reads an SGPR that the vector ALU just wrote";
                self.require(5, self.last(Cause::VectorWrite, sgprs), why)?;
                if let Behaviour::ToLds { .. } = inst.opcode.behaviour() {
                    let since = self.last(Cause::ScalarWrite, [Reg::M0]);
                    self.require(1, since, "it loads to LDS at an m0 that was just written")?;
                }
                self.check_replay(inst)
            }
            Format::Smem => self.check_replay(inst),
            _ => self.check_scalar(inst),
        }
    }

    fn check_vector(&self, inst: &Inst) -> Result<(), String> {
        let written = |reg: Option<Reg>| self.last(Cause::VectorWrite, reg);
        if inst.opcode.format() == Format::Matrix {
            let since = self.last(Cause::VectorWrite, inst.used_regs());
            self.require(2, since, "a matrix instruction reads a VGPR that was just written")?;
            let why = "a matrix instruction follows a vector write of exec";
            self.require(4, written(Some(Reg::EXEC)), why)?;
        } else if DIV_FMAS.contains(&inst.opcode) {
            self.require(
                4,
                written(Some(Reg::VCC)),
                "it reads a vcc that the vector ALU just wrote",
            )?;
        } else if ONE_LANE.contains(&inst.opcode) {
            let why = "its lane number comes from an SGPR that the vector ALU just wrote";
            self.require(4, written(inst.uses[1].reg()), why)?;
        } else if inst.opcode.has(Traits::SWAPS) && inst.opcode != isa::v_swap_b32::OPCODE {
            let since = self.last(Cause::VectorWrite, inst.used_regs());
            self.require(2, since, "it swaps rows of a VGPR that was just written")?;
            self.require(
                4,
                written(Some(Reg::EXEC)),
                "it swaps rows after a vector write of exec",
            )?;
        } else if let Encoding::Dpp(_) = inst.modifiers.encoding {
            // Lanes that DPP leaves alone are read from the destination.
            let read = inst.used_regs().chain(inst.defs.iter().copied());
            let since = self.last(Cause::VectorWrite, read.filter(|reg| reg.is_vector()));
            self.require(2, since, "DPP reads a VGPR that was just written")?;
            self.require(5, written(Some(Reg::EXEC)), "DPP follows a vector write of exec")?;
        }
        if self.is_cdna3 {
            self.check_forwarding(inst)?;
        }
        let since = self.last(Cause::WideStore, inst.defs.iter().copied());
        let states = if self.is_cdna3 { 2 } else { 1 };
        self.require(states, since, "it overwrites the data of a store of more than 64 bits")
    }

    /// The rows that the manual of CDNA 3 adds.
    fn check_forwarding(&self, inst: &Inst) -> Result<(), String> {
        let sgprs = inst.used_regs().filter(|reg| reg.is_scalar());
        let why = "it reads an SGPR that the vector ALU just wrote";
        self.require(2, self.last(Cause::VectorWrite, sgprs), why)?;
        if ONE_LANE.contains(&inst.opcode) || inst.opcode == isa::v_readfirstlane_b32::OPCODE {
            let why = "it moves one lane after a vector write of exec";
            self.require(4, self.last(Cause::VectorWrite, [Reg::EXEC]), why)?;
            let source = inst.uses[0].reg().filter(|reg| reg.is_vector());
            let why = "it reads a lane of a VGPR that was just written";
            self.require(1, self.last(Cause::VectorWrite, source), why)?;
        }
        if !inst.opcode.has(Traits::TRANSCENDENTAL) {
            let since = self.last(Cause::Transcendental, inst.used_regs());
            self.require(1, since, "it reads the result of a transcendental")?;
        }
        let touched = inst.used_regs().chain(inst.defs.iter().copied());
        let why = "part of one of its registers was just written";
        self.require(1, self.last(Cause::ShiftedResult, touched), why)
    }

    fn check_scalar(&self, inst: &Inst) -> Result<(), String> {
        let opcode = inst.opcode;
        if SETREG.contains(&opcode) || opcode == isa::s_getreg_b32::OPCODE {
            let states = if SETREG.contains(&opcode) && !self.is_gfx9 { 1 } else { 2 };
            let since = self.set_at[hardware_register(inst)];
            self.require(states, since, "its hardware register was just set")
        } else if self.is_gfx9 && READS_M0.contains(&opcode) {
            let since = self.last(Cause::ScalarWrite, [Reg::M0]);
            self.require(1, since, "it reads an m0 that was just written")
        } else if self.vccz_is_stale
            && matches!(opcode.behaviour(), Behaviour::Branch(Branch::Vcc(_)))
        {
            Err("it branches on a stale vccz, and needs all of vcc written before it".into())
        } else {
            Ok(())
        }
    }

    /// After a page fault, a whole clause is issued again. It must then find its sources and memory
    /// as they were.
    fn check_replay(&self, inst: &Inst) -> Result<(), String> {
        let earlier = || self.clause.iter().filter(|earlier| share_clause(earlier, inst));
        if earlier().all(|earlier| earlier.defs.is_empty()) {
            return Ok(());
        }
        let all = || earlier().chain([inst]);
        let is_source = |def: &Reg| all().flat_map(Inst::used_regs).any(|reg| reg.overlaps(*def));
        let stores = !matches!(inst.opcode.behaviour(), Behaviour::Load { .. });
        let is_unsafe = stores || all().flat_map(|member| &member.defs).any(is_source);
        let why = "its run of memory instructions could not be replayed";
        self.require(is_unsafe.into(), self.now, why)
    }

    pub(super) fn record(&mut self, inst: &Inst, counters: &Counters) {
        let (opcode, format) = (inst.opcode, inst.opcode.format());
        let is_nop = opcode == isa::s_nop::OPCODE;
        self.now += 1 + if is_nop { inst.uses[0].constant().unwrap_or(0) & 15 } else { 0 };
        self.matrices.record(inst, self.now);
        if format.is_valu() && format != Format::Matrix || format.is_salu() {
            let cause = if format.is_valu() { Cause::VectorWrite } else { Cause::ScalarWrite };
            inst.defs.iter().for_each(|&def| self.stamp(cause, def));
        }
        let is_shifted = match inst.modifiers.encoding {
            Encoding::Sdwa(sdwa) => sdwa.result.field() != (0, 32),
            _ => opcode.has(Traits::WRITES_HIGH) || inst.modifiers.op_sel >= Modifiers::RESULT_HIGH,
        };
        for &def in inst.defs.iter().filter(|def| def.is_vector()) {
            if opcode.has(Traits::DOT) {
                self.stamp(Cause::Dot, def);
            }
            if is_shifted {
                self.stamp(Cause::ShiftedResult, def);
            }
            if opcode.has(Traits::TRANSCENDENTAL) {
                self.stamp(Cause::Transcendental, def);
            }
        }
        if SETREG.contains(&opcode) {
            self.set_at[hardware_register(inst)] = self.now;
        }
        // The manual exempts a buffer store whose offset is in an SGPR.
        if format.is_vmem()
            && let Some(data) = inst.access().data.reg()
            && data.count > 2
            && inst.access().extra.reg().is_none()
        {
            self.stamp(Cause::WideStore, data);
        }
        self.extend_clause(inst);
        // Only a write of both halves updates the flag. On gfx7, a scalar load may corrupt it later.
        if let Some(&def) = inst.defs.iter().find(|def| def.overlaps(Reg::VCC)) {
            self.vccz_is_stale = def != Reg::VCC;
        }
        self.vccz_is_stale |= !self.is_gfx9 && counters.has_scalar_loads();
    }

    fn stamp(&mut self, cause: Cause, reg: Reg) {
        self.stamps[slots(reg)].iter_mut().for_each(|stamps| stamps[cause as usize] = self.now);
    }

    fn extend_clause(&mut self, inst: &Inst) {
        if self.clause.back().is_some_and(|last| !share_clause(last, inst)) {
            self.clause.clear();
        } else if self.clause.len() == CLAUSE_WINDOW {
            self.clause.pop_front();
        }
        if self.replays_clauses && share_clause(inst, inst) {
            self.clause.push_back(inst.clone());
        }
    }
}
