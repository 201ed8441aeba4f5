//! Counts the registers that a function uses. It takes allocated machine code and gives the counts
//! for the descriptor, or an error if the registers, LDS or scratch memory exceed the chip's
//! limits.

use super::EmitError;
use crate::target::abi::{Description, Kind, Layout, RegisterCounts};
use crate::target::isa::Traits;
use crate::target::mir::{File, Function, Inst, Reg};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The registers that a function needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Resources {
    pub(crate) vgprs: u32,
    pub(crate) accumulators: u32,
    /// The numbered ones.
    pub(crate) sgprs: u32,
    pub(crate) vcc: bool,
    pub(crate) flat_scratch: bool,
}

impl Resources {
    pub(crate) fn of(
        function: &Function,
        description: &Description,
        subtarget: &Subtarget,
    ) -> Result<Resources, EmitError> {
        let layout = Layout::new(description.inputs, subtarget);
        let is_kernel = description.kind == Kind::Kernel;
        let RegisterCounts { sgprs, vgprs } = match is_kernel {
            true => RegisterCounts { sgprs: layout.sgprs(), vgprs: layout.vgprs() },
            false => description.shader_inputs,
        };
        let mut used = Resources {
            vgprs: vgprs.max(1),
            accumulators: 0,
            sgprs,
            vcc: false,
            flat_scratch: false,
        };
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            inst.defs.iter().for_each(|&reg| used.count(reg));
            inst.used_regs().for_each(|reg| used.count(reg));
            if subtarget.has(Feature::ShiftAmountBug) {
                used.look_past_shift_amount(inst);
            }
        }
        used.check(description, subtarget).map(|()| used)
    }

    /// Fails if the chip has too little of something.
    pub(super) fn check(
        &self,
        description: &Description,
        subtarget: &Subtarget,
    ) -> Result<(), EmitError> {
        let workgroup =
            if description.kind == Kind::Kernel { description.max_workgroup_size } else { 1 };
        let limits = [
            ("VGPRs", self.vgprs, subtarget.vgpr_limit(workgroup)),
            ("vector registers", self.all_vgprs(), subtarget.vector_register_limit(workgroup)),
            ("SGPRs", self.sgprs, subtarget.sgpr_limit()),
            ("bytes of LDS", description.lds_bytes, subtarget.lds_limit()),
            ("bytes of scratch", description.declared_scratch_bytes(), subtarget.scratch_limit()),
        ];
        match limits.into_iter().find(|(_, needed, limit)| needed > limit) {
            Some((resource, needed, limit)) => {
                Err(EmitError::Exceeds { resource, needed, limit, chip: subtarget.name() })
            }
            None => Ok(()),
        }
    }

    pub(super) fn union(self, other: Resources) -> Resources {
        Resources {
            vgprs: self.vgprs.max(other.vgprs),
            accumulators: self.accumulators.max(other.accumulators),
            sgprs: self.sgprs.max(other.sgprs),
            vcc: self.vcc || other.vcc,
            flat_scratch: self.flat_scratch || other.flat_scratch,
        }
    }

    #[inline]
    fn count(&mut self, reg: Reg) {
        match reg.file {
            File::Vgpr if reg.is_accumulator() => {
                self.accumulators = self.accumulators.max(reg.end() - Reg::FIRST_ACCUMULATOR)
            }
            File::Vgpr => self.vgprs = self.vgprs.max(reg.end()),
            File::Sgpr if !reg.is_special() => self.sgprs = self.sgprs.max(reg.end()),
            _ => {
                self.vcc |= reg.overlaps(Reg::VCC);
                self.flat_scratch |= reg.overlaps(Reg::FLAT_SCRATCH);
            }
        }
    }

    /// The amount of a 64-bit shift may not be the last register that the wave is given.
    fn look_past_shift_amount(&mut self, inst: &Inst) {
        if inst.opcode.has(Traits::NARROW_BUS)
            && let Some(amount) = inst.uses[0].reg().filter(|reg| reg.is_vector())
            && amount.end().is_multiple_of(8)
        {
            self.vgprs = self.vgprs.max(amount.end() + 1);
        }
    }

    /// Where the accumulator registers start in the wave's share of the file.
    pub(crate) fn accumulator_offset(&self) -> u32 {
        self.vgprs.max(1).next_multiple_of(4)
    }

    /// The size of that share.
    pub(crate) fn all_vgprs(&self) -> u32 {
        match self.accumulators {
            0 => self.vgprs,
            count => self.accumulator_offset() + count,
        }
    }

    /// The number of VGPRs by which the field that allocates them counts.
    pub(crate) fn vgpr_granule(subtarget: &Subtarget) -> u32 {
        if subtarget.wave_size() == 32 || subtarget.has(Feature::Accumulators) { 8 } else { 4 }
    }

    /// The same for SGPRs.
    pub(crate) const SGPR_GRANULE: u32 = 8;

    /// The field of the first resource register that allocates VGPRs.
    pub(crate) fn vgpr_granules(&self, subtarget: &Subtarget) -> u32 {
        self.all_vgprs().max(1).div_ceil(Resources::vgpr_granule(subtarget)) - 1
    }

    /// The field that allocates SGPRs.
    pub(crate) fn sgpr_granules(&self, subtarget: &Subtarget) -> u32 {
        match subtarget.has(Feature::FixedSgprAllocation) {
            true => 0,
            false => self.allocated_sgprs(subtarget).max(1).div_ceil(Resources::SGPR_GRANULE) - 1,
        }
    }

    /// The SGPRs with the special ones that hardware stacks on top of them.
    pub(crate) fn allocated_sgprs(&self, subtarget: &Subtarget) -> u32 {
        let special = match subtarget.generation() {
            Generation::Gfx7 if self.flat_scratch => 4,
            Generation::Gfx9 if subtarget.has(Feature::ArchitectedFlatScratch) => 6,
            _ if self.flat_scratch => 6,
            _ if subtarget.has(Feature::Xnack) => 4,
            _ => 2 * u32::from(self.vcc),
        };
        self.sgprs + special
    }
}
