//! The hazards since gfx11: results that are not forwarded to an instruction which follows closely.
//!
//! The clock counts vector ALU instructions. The manual lists none of these hazards, so the
//! distances are those of the errata that LLVM documents.

use crate::simulator::wave::{SLOTS, slots};
use crate::target::isa::{self, Class, Format, Opcode, Traits};
use crate::target::mir::{Dependency, Inst, Message, Reg};
use crate::target::subtarget::{Feature, Generation, Subtarget};

const PERMUTES: [Opcode; 3] =
    [isa::v_permlane16_b32::OPCODE, isa::v_permlanex16_b32::OPCODE, isa::v_permlane64_b32::OPCODE];

/// The last vector ALU instruction that wrote a VGPR.
#[derive(Clone, Copy, Default)]
struct Write {
    time: u64,
    /// The time of the last scalar write of `exec` before it.
    exec_changed: u64,
    /// If it was a transcendental instruction, its number among those, counted from one.
    transcendental: Option<u64>,
}

/// The state of an SGPR in a wave of 64 lanes. The second half of such a wave reads a lane mask
/// late, so a write that follows the read can overtake it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mask {
    #[default]
    Settled,
    Read,
    /// It was written after it was read as a mask. It is unsafe until these results are awaited.
    Overwritten(Dependency),
}

pub(in crate::simulator) struct Forwarding {
    /// It is a wave of 64 on a chip where that matters.
    is_wave64: bool,
    delays_transcendentals: bool,
    now: u64,
    transcendentals: u64,
    /// All results up to this time are in their VGPRs.
    drained: u64,
    exec_changed: u64,
    writes: [Write; SLOTS],
    masks: [Mask; SLOTS],
    /// The last vector ALU instruction, `v_nop` apart, was a `v_cmpx`.
    follows_cmpx: bool,
    follows_nop: bool,
    /// The result of the last vector ALU instruction, if that multiplied matrices.
    product: Option<Reg>,
}

impl Forwarding {
    pub(super) fn new(subtarget: &Subtarget) -> Forwarding {
        Forwarding {
            is_wave64: subtarget.wave_size() == 64 && subtarget.generation() == Generation::Gfx11,
            delays_transcendentals: subtarget.has(Feature::TransUseHazard),
            now: 0,
            transcendentals: 0,
            drained: 0,
            exec_changed: 0,
            writes: [Write::default(); SLOTS],
            masks: [Mask::Settled; SLOTS],
            follows_cmpx: false,
            follows_nop: false,
            product: None,
        }
    }

    pub(super) fn check(&self, inst: &Inst) -> Result<(), String> {
        let frees_vgprs = inst.opcode == isa::s_sendmsg::OPCODE
            && inst.uses[0].constant() == Some(Message::DEALLOC_VGPRS);
        if frees_vgprs && !self.follows_nop {
            return Err("it frees the wave's VGPRs, and needs `s_nop` before it".into());
        }
        for slot in inst.used_regs().filter(|_| self.is_wave64).flat_map(slots) {
            if let Mask::Overwritten(results) = self.masks[slot] {
                return needs(results, "it reads an SGPR that was a mask and is just overwritten");
            }
        }
        if inst.opcode.format().is_valu() { self.check_vector(inst) } else { Ok(()) }
    }

    fn check_vector(&self, inst: &Inst) -> Result<(), String> {
        if self.follows_cmpx && PERMUTES.contains(&inst.opcode) {
            let why = "it permutes lanes right after a compare wrote exec";
            return Err(format!("{why}, and needs another vector instruction before it"));
        }
        let mut factors = inst.used_regs().take(2).filter(|_| inst.opcode.matrix().is_some());
        if factors.any(|factor| self.product.is_some_and(|product| product.overlaps(factor))) {
            return Err("it multiplies the last product, and needs `v_nop` before it".into());
        }
        let in_flight = || {
            let writes = inst.used_regs().flat_map(slots).map(|slot| self.writes[slot]);
            writes.filter(|write| write.time > self.drained)
        };
        let is_late = |write: Write| {
            let is_recent = |count| self.transcendentals - count <= 1 && self.now - write.time <= 5;
            write.transcendental.is_some_and(is_recent)
        };
        if self.delays_transcendentals && in_flight().any(is_late) {
            let why = "it reads the result of a recent transcendental";
            return needs(Dependency::VECTOR_RESULTS, why);
        }
        // One source was written at most four instructions ago. Another was written at most three
        // before that, and `exec` changed between the two. As in llc, a tuple counts as one source.
        let youngest = |reg| self.writes[slots(reg)].iter().max_by_key(|write| write.time);
        let sources = || inst.used_regs().filter_map(youngest).filter(|it| it.time > self.drained);
        if self.is_wave64
            && let Some(last) = sources().max_by_key(|write| write.time)
            && self.now - last.time <= 4
            && sources().any(|it| it.time <= last.exec_changed && last.time - it.time <= 3)
        {
            let why = "it reads results from both sides of a recent change of exec";
            return needs(Dependency::VECTOR_RESULTS, why);
        }
        Ok(())
    }

    pub(super) fn record(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        self.follows_nop = inst.opcode == isa::s_nop::OPCODE;
        if inst.opcode == isa::s_waitcnt_depctr::OPCODE {
            self.wait(inst.uses[0].constant().unwrap_or(Dependency::NO_WAIT));
        } else if format.is_vmem() || matches!(format, Format::Ds | Format::Export) {
            // These do not issue until the vector ALU is idle.
            self.drained = self.now;
        } else if format.is_valu() {
            self.record_vector(inst);
        } else if inst.defs.iter().any(|def| def.overlaps(Reg::EXEC)) {
            self.exec_changed = self.now;
        }
        if self.is_wave64 {
            self.record_masks(inst);
        }
    }

    fn wait(&mut self, operand: u64) {
        if Dependency::VECTOR_RESULTS.is_awaited_by(operand) {
            self.drained = self.now;
        }
        for mask in &mut self.masks {
            if matches!(*mask, Mask::Overwritten(results) if results.is_awaited_by(operand)) {
                *mask = Mask::Settled;
            }
        }
    }

    fn record_vector(&mut self, inst: &Inst) {
        let is_transcendental = inst.opcode.has(Traits::TRANSCENDENTAL);
        self.transcendentals += u64::from(is_transcendental);
        let write = Write {
            time: self.now + 1,
            exec_changed: self.exec_changed,
            transcendental: is_transcendental.then_some(self.transcendentals),
        };
        for &def in inst.defs.iter().filter(|def| def.is_vector()) {
            self.writes[slots(def)].fill(write);
        }
        self.product = inst.opcode.matrix().map(|_| inst.defs[0]);
        // The two halves of a dual-issue instruction share one time.
        self.now += u64::from(!inst.modifiers.dual);
        if inst.opcode != isa::v_nop::OPCODE {
            self.follows_cmpx = inst.compares_into_exec();
        }
    }

    fn record_masks(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        for &def in &inst.defs {
            let overwritten = match format {
                Format::Smem => Mask::Settled,
                _ if !format.is_valu() => Mask::Overwritten(Dependency::SCALAR_RESULTS),
                _ if def.overlaps(Reg::VCC) => Mask::Overwritten(Dependency::VECTOR_VCC),
                _ => Mask::Overwritten(Dependency::VECTOR_SGPRS),
            };
            for mask in self.masks[slots(def)].iter_mut().filter(|mask| **mask == Mask::Read) {
                *mask = overwritten;
            }
        }
        for (index, source) in inst.uses.iter().enumerate().filter(|_| format.is_valu()) {
            if let Class::Mask | Class::Vcc = inst.opcode.source_class(index)
                && let Some(mask) = source.reg().filter(|mask| !mask.overlaps(Reg::EXEC))
            {
                let masks = self.masks[slots(mask)].iter_mut();
                masks.filter(|it| **it == Mask::Settled).for_each(|it| *it = Mask::Read);
            }
        }
    }
}

pub(super) fn needs(results: Dependency, why: &str) -> Result<(), String> {
    Err(format!("{why}, and needs `s_waitcnt_depctr {:#x}` before it", results.operand()))
}
