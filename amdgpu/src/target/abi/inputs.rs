//! The registers that hardware fills before a kernel starts. It takes the set of inputs that a
//! kernel wants, and gives the register of each, and the prologue that sets up scratch memory from
//! them.

use crate::target::isa;
use crate::target::mir::{Access, Counts, HardwareField, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// The width of each work-item id where they share a register.
pub(crate) const WORKITEM_ID_BITS: u32 = 10;

/// The most SGPRs that may come before the workgroup ids.
pub(crate) const USER_SGPRS: u32 = 16;

/// Firmware that has preloaded a kernel's arguments skips this many bytes of its code. Older
/// firmware runs them, so they must do the same.
pub(crate) const PRELOAD_HEADER_BYTES: u32 = 256;

/// A value that hardware can preload. They take registers in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub(crate) enum Input {
    /// The buffer resource of scratch memory.
    PrivateSegmentBuffer,
    /// The address of the dispatch packet.
    DispatchPtr,
    /// The address of the queue.
    QueuePtr,
    /// The address of the arguments.
    KernargPtr,
    /// The dispatch's number.
    DispatchId,
    /// What the scratch base is computed from.
    FlatScratchInit,
    /// The scratch bytes of a work-item.
    PrivateSegmentSize,
    /// The workgroup's first coordinate.
    WorkgroupIdX,
    /// Its second.
    WorkgroupIdY,
    /// Its third.
    WorkgroupIdZ,
    /// The number of waves in the workgroup, and whether this is the first.
    WorkgroupInfo,
    /// Where this wave's scratch starts.
    WaveOffset,
    /// The work-item's first coordinate.
    WorkitemIdX,
    /// Its second.
    WorkitemIdY,
    /// Its third.
    WorkitemIdZ,
}

use Input::*;

/// The inputs in SGPRs, with their sizes and the descriptor fields that ask for them.
const SCALAR: [(Input, u8, &str); 12] = [
    (PrivateSegmentBuffer, 4, "user_sgpr_private_segment_buffer"),
    (DispatchPtr, 2, "user_sgpr_dispatch_ptr"),
    (QueuePtr, 2, "user_sgpr_queue_ptr"),
    (KernargPtr, 2, "user_sgpr_kernarg_segment_ptr"),
    (DispatchId, 2, "user_sgpr_dispatch_id"),
    (FlatScratchInit, 2, "user_sgpr_flat_scratch_init"),
    (PrivateSegmentSize, 1, "user_sgpr_private_segment_size"),
    (WorkgroupIdX, 1, "system_sgpr_workgroup_id_x"),
    (WorkgroupIdY, 1, "system_sgpr_workgroup_id_y"),
    (WorkgroupIdZ, 1, "system_sgpr_workgroup_id_z"),
    (WorkgroupInfo, 1, "system_sgpr_workgroup_info"),
    (WaveOffset, 1, "system_sgpr_private_segment_wavefront_offset"),
];

impl Input {
    /// The workgroup's coordinates.
    pub(crate) const WORKGROUP_IDS: [Input; 3] = [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ];
    /// The work-item's coordinates.
    pub(crate) const WORKITEM_IDS: [Input; 3] = [WorkitemIdX, WorkitemIdY, WorkitemIdZ];

    /// The inputs in SGPRs that the chip has, each with the descriptor field that asks for it.
    pub(crate) fn fields(subtarget: &Subtarget) -> impl Iterator<Item = (Input, &'static str)> {
        let architected = subtarget.has(Feature::ArchitectedFlatScratch);
        let all = SCALAR.iter().map(|&(input, _, field)| (input, field));
        all.filter(move |(input, _)| {
            !(architected && matches!(input, PrivateSegmentBuffer | FlatScratchInit | WaveOffset))
        })
    }
}

/// A set of inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inputs {
    set: u16,
    /// How many dwords of the arguments follow the other user SGPRs.
    pub(crate) arguments: u8,
}

impl Inputs {
    /// Adds an input.
    pub(crate) fn insert(&mut self, input: Input) {
        self.set |= 1 << input as u16;
    }

    /// Whether an input is in the set.
    pub(crate) const fn contains(self, input: Input) -> bool {
        self.set >> input as u16 & 1 == 1
    }
}

impl FromIterator<Input> for Inputs {
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Inputs {
        Inputs {
            set: inputs.into_iter().fold(0, |set, input| set | 1 << input as u16),
            arguments: 0,
        }
    }
}

/// Where an input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) struct Location {
    /// Its registers.
    pub reg: Reg,
    /// The lowest of its ten bits, if it is a work-item id that shares its register with others.
    pub shift: Option<u32>,
}

/// The registers of a kernel's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    subtarget: Subtarget,
    inputs: Inputs,
    user_sgprs: u32,
}

impl Layout {
    /// Lays out `wanted`, less what the chip has no use for, plus what those inputs imply: the wave
    /// offset for scratch, the lower work-item ids, and the first workgroup id.
    pub(crate) fn new(mut wanted: Inputs, subtarget: &Subtarget) -> Layout {
        if wanted.contains(PrivateSegmentBuffer) || wanted.contains(FlatScratchInit) {
            wanted.insert(WaveOffset);
        }
        if wanted.contains(WorkitemIdZ) {
            wanted.insert(WorkitemIdY);
        }
        if wanted.arguments > 0 {
            wanted.insert(KernargPtr);
        }
        wanted.insert(WorkgroupIdX);
        wanted.insert(WorkitemIdX);
        let known = Input::fields(subtarget).map(|(input, _)| input).chain(Input::WORKITEM_IDS);
        let inputs = known.filter(|&input| wanted.contains(input)).collect();
        let mut layout = Layout::exact(inputs, 0, subtarget);
        layout.inputs.arguments = wanted.arguments.min((USER_SGPRS - layout.user_sgprs) as u8);
        layout.user_sgprs += u32::from(layout.inputs.arguments);
        if subtarget.has(Feature::UserSgprInitBug) && subtarget.wave_size() == 32 {
            layout.user_sgprs += 16u32.saturating_sub(layout.sgprs());
        }
        layout
    }

    /// Lays out just these inputs, with the user SGPRs padded to at least `user_sgprs`.
    pub(crate) fn exact(inputs: Inputs, user_sgprs: u32, subtarget: &Subtarget) -> Layout {
        let mut layout = Layout { subtarget: *subtarget, inputs, user_sgprs };
        layout.user_sgprs = user_sgprs.max(layout.arguments().end());
        layout
    }

    fn size(&self, range: std::ops::Range<Input>) -> u32 {
        let counts = |input: &Input| range.contains(input) && self.inputs.contains(*input);
        SCALAR.iter().filter(|(input, ..)| counts(input)).map(|&(_, size, _)| u32::from(size)).sum()
    }

    /// The inputs that are preloaded.
    pub(crate) const fn inputs(&self) -> Inputs {
        self.inputs
    }

    /// The registers of the preloaded arguments, of which there may be none.
    pub(crate) fn arguments(&self) -> Reg {
        Reg::sgprs(self.size(PrivateSegmentBuffer..WorkgroupIdX), self.inputs.arguments)
    }

    /// A load of dwords of the arguments, from the one at `first`.
    pub(crate) fn argument_load(&self, to: Reg, first: u32) -> Inst {
        let loads =
            [isa::s_load_dword::OPCODE, isa::s_load_dwordx2::OPCODE, isa::s_load_dwordx4::OPCODE];
        let saddr = self.location(KernargPtr).map_or(Operand::Off, |it| it.reg.into());
        let access = Access { saddr, dst: Some(to), offset: 4 * first as i32, ..Access::default() };
        Inst::memory(loads[to.count.ilog2() as usize], access)
    }

    /// The instructions that do the work of preloading arguments, where firmware does not.
    pub(crate) fn preload_header(&self) -> Vec<Inst> {
        let (all, mut insts, mut done) = (self.arguments(), Vec::new(), 0);
        while done < all.count.into() {
            let fits = |count: &u32| {
                (all.index + done).is_multiple_of(*count) && done + count <= all.count.into()
            };
            let count = [4, 2].into_iter().find(fits).unwrap_or(1);
            insts.push(self.argument_load(all.slice(done, count as u8), done));
            done += count;
        }
        let wait =
            Inst::immediate(isa::s_waitcnt::OPCODE, Counts { lgkm: 0, ..Counts::NONE }.bits());
        insts.extend((done > 0).then_some(wait));
        insts
    }

    /// The number of SGPRs before the workgroup ids.
    pub(crate) const fn user_sgprs(&self) -> u32 {
        self.user_sgprs
    }

    /// The number of preloaded SGPRs.
    pub(crate) fn sgprs(&self) -> u32 {
        self.user_sgprs + self.size(WorkgroupIdX..WorkitemIdX)
    }

    /// The number of work-item ids.
    pub(crate) fn workitem_ids(&self) -> u32 {
        Input::WORKITEM_IDS.iter().filter(|&&id| self.inputs.contains(id)).count() as u32
    }

    /// The number of preloaded VGPRs.
    pub(crate) fn vgprs(&self) -> u32 {
        if self.subtarget.has(Feature::PackedWorkitemIds) { 1 } else { self.workitem_ids() }
    }

    /// Where an input is, if it is preloaded.
    pub(crate) fn location(&self, input: Input) -> Option<Location> {
        if !self.inputs.contains(input) {
            return None;
        }
        if let Some(axis) = Input::WORKITEM_IDS.iter().position(|&id| id == input) {
            let (axis, shares) = (axis as u32, self.vgprs() < self.workitem_ids());
            let reg = Reg::vgprs(if shares { 0 } else { axis }, 1);
            return Some(Location { reg, shift: shares.then_some(axis * WORKITEM_ID_BITS) });
        }
        let index = match input < WorkgroupIdX {
            true => self.size(PrivateSegmentBuffer..input),
            false => self.user_sgprs + self.size(WorkgroupIdX..input),
        };
        Some(Location { reg: Reg::sgprs(index, SCALAR[input as usize].1), shift: None })
    }

    /// The instructions that make scratch usable; they write only `scc` and the inputs' registers.
    ///
    /// With [`Input::PrivateSegmentBuffer`], that resource then serves `buffer_*` instructions with
    /// a scalar offset of zero. With [`Input::FlatScratchInit`], `scratch_*` instructions and flat
    /// accesses to private memory work.
    pub(crate) fn prologue(&self) -> Vec<Inst> {
        let reg = |input| self.location(input).map(|location| location.reg);
        let Some(offset) = reg(WaveOffset) else { return Vec::new() };
        let add = |to: Reg, from: Reg| {
            let carry = [from.unit(1).into(), Operand::Constant(0), Reg::SCC.into()];
            let low = [from.unit(0).into(), offset.into()];
            [
                Inst::new(isa::s_add_u32::OPCODE, &[to.unit(0), Reg::SCC], &low),
                Inst::new(isa::s_addc_u32::OPCODE, &[to.unit(1), Reg::SCC], &carry),
            ]
        };
        let mut insts = Vec::new();
        match reg(FlatScratchInit) {
            None => {}
            Some(init) if self.subtarget.has(Feature::FlatScratchBySetreg) => {
                insts.extend(add(init, init));
                for (half, field) in (0..).zip(HardwareField::FLAT_SCRATCH) {
                    let uses = [Operand::Constant(field.bits()), init.unit(half).into()];
                    insts.push(Inst::new(isa::s_setreg_b32::OPCODE, &[], &uses));
                }
            }
            Some(init) if self.subtarget.has(Feature::FlatScratchIsAddress) => {
                insts.extend(add(Reg::FLAT_SCRATCH, init));
            }
            // Here the register holds a size, then an offset in units of 256 bytes.
            Some(init) => {
                let (start, base) = (init.unit(0), Reg::FLAT_SCRATCH);
                let (sum, shift) =
                    ([start.into(), offset.into()], [start.into(), Operand::Constant(8)]);
                insts.push(Inst::copy(base.unit(0), init.unit(1)));
                insts.push(Inst::new(isa::s_add_i32::OPCODE, &[start, Reg::SCC], &sum));
                insts.push(Inst::new(isa::s_lshr_b32::OPCODE, &[base.unit(1), Reg::SCC], &shift));
            }
        }
        insts.extend(reg(PrivateSegmentBuffer).into_iter().flat_map(|buffer| add(buffer, buffer)));
        insts
    }
}
