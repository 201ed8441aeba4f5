//! The state of one wave: its registers, program counter and scratch memory. The rest of the
//! simulator reads and writes registers through it. It also checks that an instruction names only
//! registers that the descriptor declares.

use std::ops::Range;

use eggfold_engine::semantics::FloatMode;

use super::counters::{Counters, Progress};
use super::hazards::Hazards;
use super::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use super::trap::Trap;
use super::visibility::WaveId;
use super::{Fault, FaultKind, garbage, garbage_bytes};
use crate::emit::read::Kernel;
use crate::target::abi::Mode;
use crate::target::isa::{self, Opcode};
use crate::target::mir::{File, Inst, Reg};
use crate::target::subtarget::Feature;

/// A value for each lane.
pub(super) type Lanes<T> = [T; 64];

/// The lanes whose bits are set.
#[inline]
pub(super) fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % 64);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

const SGPRS: usize = 128;
/// The length of a table that has an entry for each scalar and each vector register.
pub(super) const SLOTS: usize = SGPRS + 512;

/// The entries of such a table for a run of registers. `scc` and `null` have none.
#[inline]
pub(super) fn slots(reg: Reg) -> Range<usize> {
    match reg.file {
        File::Sgpr if !reg.is_null() => reg.index as usize..reg.end() as usize,
        File::Vgpr => SGPRS + reg.index as usize..SGPRS + reg.end() as usize,
        _ => 0..0,
    }
}

pub(super) struct Wave {
    pub(super) id: WaveId,
    /// Its number in its workgroup.
    pub(super) index: u32,
    pub(super) size: u32,
    /// The index of its next statement.
    pub(super) pc: usize,
    pub(super) steps: u64,
    sgprs: [u32; SGPRS],
    pub(super) vgprs: Vec<Lanes<u32>>,
    scc: bool,
    pub(super) mode: Mode,
    /// The operands that `m0` indexes, while `s_set_gpr_idx_on` holds.
    pub(super) indexed: u8,
    /// One lane's scratch after another.
    pub(super) scratch: Vec<u8>,
    pub(super) trap: Trap,
    /// What it had outstanding when it signalled the barrier that it has yet to pass.
    pub(super) signalled: Option<Progress>,
    pub(super) counters: Counters,
    pub(super) hazards: Hazards,
}

impl Wave {
    pub(super) fn new(kernel: &Kernel, id: WaveId, index: u32, pc: usize) -> Wave {
        let (size, seed) = (kernel.subtarget.wave_size(), u64::from(index + 2) << 16);
        let vgpr = |number: u64| {
            std::array::from_fn(|lane| garbage(seed + 128 + number * 64 + lane as u64))
        };
        let vector_registers = match kernel.accumulators {
            0 => kernel.vgprs.max(kernel.layout.vgprs()),
            count => Reg::FIRST_ACCUMULATOR + count,
        };
        let mut wave = Wave {
            id,
            index,
            size,
            pc,
            steps: 0,
            sgprs: std::array::from_fn(|number| garbage(seed + number as u64)),
            vgprs: (0..vector_registers.into()).map(vgpr).collect(),
            scc: garbage(seed) & 1 == 1,
            mode: kernel.mode,
            indexed: 0,
            scratch: garbage_bytes(seed, (kernel.description.scratch_bytes * size) as usize),
            trap: Trap::None,
            signalled: None,
            counters: Counters::new(&kernel.subtarget),
            hazards: Hazards::new(&kernel.subtarget),
        };
        wave.set_scalar(Reg::SHARED_BASE, SHARED_APERTURE);
        wave.set_scalar(Reg::PRIVATE_BASE, PRIVATE_APERTURE);
        wave
    }

    /// The first two registers of a scalar run, or `scc`.
    pub(super) fn scalar(&self, reg: Reg) -> u64 {
        match reg.file {
            File::Scc => self.scc.into(),
            _ if reg.is_null() => 0,
            _ => (0..reg.count.min(2).into()).fold(0, |bits, unit| {
                bits | u64::from(self.sgprs[(reg.index + unit) as usize]) << (32 * unit)
            }),
        }
    }

    pub(super) fn set_scalar(&mut self, reg: Reg, bits: u64) {
        match reg.file {
            File::Scc => self.scc = bits != 0,
            _ => (0..reg.count.min(2).into()).for_each(|unit| {
                self.sgprs[(reg.index + unit) as usize] = (bits >> (32 * unit)) as u32
            }),
        }
    }

    /// The first two registers of any run, as one lane sees them.
    #[inline]
    pub(super) fn lane(&self, reg: Reg, lane: usize) -> u64 {
        let unit = |offset: usize| u64::from(self.vgprs[reg.index as usize + offset][lane]);
        match (reg.is_vector(), reg.count) {
            (false, _) => self.scalar(reg),
            (true, 1) => unit(0),
            (true, _) => unit(0) | unit(1) << 32,
        }
    }

    /// One or two VGPRs in every lane.
    pub(super) fn read_lanes(&self, reg: Reg, out: &mut Lanes<u64>) {
        out.iter_mut()
            .zip(&self.vgprs[reg.index as usize])
            .for_each(|(out, &low)| *out = low.into());
        if reg.count > 1 {
            let high = &self.vgprs[reg.index as usize + 1];
            out.iter_mut().zip(high).for_each(|(out, &high)| *out |= u64::from(high) << 32);
        }
    }

    #[inline]
    pub(super) fn set_lane(&mut self, reg: Reg, lane: usize, bits: u64) {
        for unit in 0..usize::from(reg.count.min(2)) {
            self.vgprs[reg.index as usize + unit][lane] = (bits >> (32 * unit)) as u32;
        }
    }

    pub(super) fn exec(&self) -> u64 {
        self.scalar(Reg::EXEC.slice(0, (self.size / 32) as u8))
    }

    pub(super) fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        lanes_of(self.exec())
    }

    pub(super) fn float_mode(&self) -> Result<FloatMode, Fault> {
        if !self.mode.rounds_to_nearest() {
            return Err(Fault::new(FaultKind::Unsupported, "only rounding to nearest is modelled"));
        }
        Ok(self.mode.float_mode())
    }
}

const WIDE_SHIFTS: [Opcode; 3] =
    [isa::v_lshlrev_b64::OPCODE, isa::v_lshrrev_b64::OPCODE, isa::v_ashrrev_i64::OPCODE];

/// Checks that the descriptor declares each register of an instruction.
pub(super) fn check_registers(inst: &Inst, kernel: &Kernel) -> Result<(), Fault> {
    for reg in inst.used_regs().chain(inst.defs.iter().copied()) {
        let beyond = |file: &str, count| {
            format!("it uses {file}{}, and the descriptor declares {count}", reg.end() - 1)
        };
        let message = match reg.file {
            File::Vgpr if reg.is_accumulator() => {
                let (end, count) = (reg.end() - Reg::FIRST_ACCUMULATOR, kernel.accumulators);
                if end <= count {
                    continue;
                }
                format!("it uses a{}, and the descriptor declares {count}", end - 1)
            }
            File::Vgpr if reg.end() > kernel.vgprs => beyond("v", kernel.vgprs),
            File::Sgpr if !reg.is_special() && reg.end() > kernel.sgprs => {
                beyond("s", kernel.sgprs)
            }
            _ if reg.overlaps(Reg::VCC) && !kernel.reserves_vcc => {
                "it uses vcc, which is not reserved".into()
            }
            _ if reg.overlaps(Reg::FLAT_SCRATCH) && !kernel.reserves_flat_scratch => {
                "it uses flat_scratch, which is not reserved".into()
            }
            _ => continue,
        };
        return Err(Fault::new(FaultKind::BeyondDescriptor, message));
    }
    // The chip looks at the next register too, which must be this wave's.
    let given = (kernel.vgprs + kernel.accumulators).next_multiple_of(8);
    let is_last = |amount: Reg| amount.is_vector() && amount.end() == given;
    if kernel.subtarget.has(Feature::ShiftAmountBug)
        && WIDE_SHIFTS.contains(&inst.opcode)
        && inst.uses[0].reg().is_some_and(is_last)
    {
        let message = "the amount of its 64-bit shift is in the wave's last VGPR";
        return Err(Fault::new(FaultKind::BeyondDescriptor, message));
    }
    Ok(())
}
