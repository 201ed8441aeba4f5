//! Where spilled registers are kept, and the instructions that store and fetch them.
//!
//! A VGPR is kept in an accumulator register while there are any, and else in scratch memory. An SGPR is kept in one lane of a VGPR while there are VGPRs to
//! spare, and after that in the scratch memory of one lane.

use super::Shortage;
use crate::target::abi::convention::{STACK_POINTER, scratch_resource};
use crate::target::abi::{Banks, Description, Input, Kind, Layout, SpillsTo};
use crate::target::isa;
use crate::target::mir::{Access, Inst, Operand, Reg, RegisterSet};
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::subtarget::{Feature, Subtarget};

/// No argument or result of a call is in a VGPR from this one on.
const ARGUMENT_VGPRS: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// It is simply made again.
    Constant(u64),
    Accumulator(Reg),
    /// This lane of a VGPR.
    Lane(Reg, u32),
    /// This offset in the frame, in each lane.
    Scratch(u32),
    /// This offset in the frame of one lane.
    LaneOfScratch {
        offset: u32,
        lane: u32,
        staging: Staging,
    },
}

/// The VGPRs through which SGPRs reach scratch memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Staging {
    data: Reg,
    /// Holds an offset that is too large for an instruction.
    address: Reg,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Fetch,
    Store,
}

/// Hands out the homes of one function.
pub(super) struct Homes<'a> {
    description: &'a mut Description,
    layout: &'a Layout,
    pub(super) subtarget: &'a Subtarget,
    /// Whether the function has calls or inline assembly.
    pub(super) has_sites: bool,
    /// The VGPRs that have been taken to hold SGPRs.
    pub(super) taken: Vec<Reg>,
    /// The function's banks. A register that is taken to hold spilled ones becomes reserved.
    pub(super) banks: Banks,
    /// The VGPRs that may still be taken to hold SGPRs, highest first.
    spare_vgprs: Option<Vec<u32>>,
    /// The home of the SGPR that was spilled last.
    latest: Option<Home>,
    /// How many accumulator registers are taken.
    accumulators: u32,
}

impl<'a> Homes<'a> {
    pub(super) fn new(
        code: &VirtualFunction,
        description: &'a mut Description,
        banks: Banks,
        layout: &'a Layout,
        subtarget: &'a Subtarget,
    ) -> Homes<'a> {
        let insts = code.function.blocks.iter().flat_map(|block| &block.insts);
        let sites = || insts.clone().filter(|inst| inst.opcode.is_site());
        let named = sites().flat_map(|inst| inst.defs.iter().copied().chain(inst.used_regs()));
        let end = named.filter(|reg| reg.is_accumulator()).map(Reg::end).max();
        Homes {
            description,
            layout,
            subtarget,
            has_sites: sites().next().is_some(),
            taken: Vec::new(),
            banks,
            spare_vgprs: None,
            latest: None,
            accumulators: end.map_or(0, |end| end - Reg::FIRST_ACCUMULATOR),
        }
    }

    /// A new home for one register.
    pub(super) fn add(&mut self, code: &mut VirtualFunction, bank: Bank) -> Result<Home, Shortage> {
        match self.banks[bank].spills_to {
            SpillsTo::Scratch if self.accumulators < self.banks[bank].accumulators => {
                self.accumulators += 1;
                Ok(Home::Accumulator(Reg::accumulators(self.accumulators - 1, 1)))
            }
            SpillsTo::Scratch => self.reserve_dword(bank).map(Home::Scratch),
            SpillsTo::LanesOf(host) => self.add_lane(code, bank, host),
        }
    }

    /// A new home in one lane of a register of `host`, or of the frame.
    fn add_lane(
        &mut self,
        code: &mut VirtualFunction,
        bank: Bank,
        host: Bank,
    ) -> Result<Home, Shortage> {
        // The last two spare VGPRs are for staging, and two more for the SGPRs of a caller.
        let may_save = self.has_sites && self.description.kind == Kind::Callable;
        let has_spare = self.spare_vgprs(code, host).len() > if may_save { 4 } else { 2 };
        let has_next = |lane: u32| lane + 1 < self.subtarget.wave_size();
        let home = match self.latest {
            Some(Home::Lane(vgpr, lane)) if has_next(lane) => Home::Lane(vgpr, lane + 1),
            Some(Home::LaneOfScratch { offset, lane, staging }) if has_next(lane) => {
                Home::LaneOfScratch { offset, lane: lane + 1, staging }
            }
            Some(Home::LaneOfScratch { staging, .. }) => {
                Home::LaneOfScratch { offset: self.reserve_dword(bank)?, lane: 0, staging }
            }
            _ if has_spare => Home::Lane(self.take_vgpr(code, bank, host)?, 0),
            _ => {
                let staging = Staging {
                    data: self.take_vgpr(code, bank, host)?,
                    address: self.take_vgpr(code, bank, host)?,
                };
                Home::LaneOfScratch { offset: self.reserve_dword(bank)?, lane: 0, staging }
            }
        };
        Ok(*self.latest.insert(home))
    }

    /// A new home in a lane of a VGPR, for which no further register is needed.
    pub(super) fn add_plain_lane(&mut self, code: &VirtualFunction) -> Result<Home, Shortage> {
        let home = match self.latest {
            Some(Home::Lane(vgpr, lane)) if lane + 1 < self.subtarget.wave_size() => {
                Home::Lane(vgpr, lane + 1)
            }
            _ => Home::Lane(self.take_vgpr(code, Bank::Scalar, Bank::Vector)?, 0),
        };
        Ok(*self.latest.insert(home))
    }

    /// The offset of one more dword of the frame.
    pub(super) fn reserve_dword(&mut self, bank: Bank) -> Result<u32, Shortage> {
        let is_reachable = self.subtarget.has(Feature::ArchitectedFlatScratch)
            || self.layout.inputs().contains(Input::PrivateSegmentBuffer);
        match self.description.kind {
            Kind::Shader(_) => Err(Shortage::Registers(bank)),
            Kind::Kernel if !is_reachable => Err(Shortage::NeedsScratch),
            _ => {
                let offset = self.description.scratch_bytes.next_multiple_of(4);
                self.description.scratch_bytes = offset + 4;
                Ok(offset)
            }
        }
    }

    /// The VGPRs that may be taken to hold spilled SGPRs. Half of those above the arguments and
    /// results are always left for ordinary values. A shader has no scratch memory for its SGPRs,
    /// so there all may be taken.
    fn spare_vgprs(&mut self, code: &VirtualFunction, host: Bank) -> &mut Vec<u32> {
        self.spare_vgprs.get_or_insert_with(|| {
            let insts = code.function.blocks.iter().flat_map(|block| &block.insts);
            let (mut first, mut named) = (0, RegisterSet::default());
            for inst in insts {
                let regs = inst.defs.iter().copied().chain(inst.used_regs());
                for reg in
                    regs.filter(|reg| reg.file == host.physical_file() && !reg.is_accumulator())
                {
                    named = named.union(RegisterSet::of(reg));
                    first = if inst.opcode.is_site() || reg.end() > ARGUMENT_VGPRS && self.has_sites
                    {
                        first
                    } else {
                        first.max(reg.end())
                    };
                }
            }
            let mut spare: Vec<u32> = self.banks[host]
                .allocatable()
                .without(named)
                .iter()
                .filter(|&index| index >= first)
                .collect();
            if !matches!(self.description.kind, Kind::Shader(_)) {
                spare.truncate(spare.len() / 2);
            }
            spare.reverse();
            spare
        })
    }

    fn take_vgpr(
        &mut self,
        code: &VirtualFunction,
        bank: Bank,
        host: Bank,
    ) -> Result<Reg, Shortage> {
        let index = self.spare_vgprs(code, host).pop().ok_or(Shortage::Registers(bank))?;
        let vgpr = Reg { file: host.physical_file(), index, count: 1 };
        self.banks[host].reserved.insert(index);
        self.taken.push(vgpr);
        Ok(vgpr)
    }

    /// Appends the instructions that reload a register from its home, or spill it there. They leave
    /// `scc` and `exec` as they were.
    pub(super) fn transfer(
        &self,
        code: &mut VirtualFunction,
        reg: Reg,
        home: Home,
        direction: Direction,
        out: &mut Vec<Inst>,
    ) {
        let stores = direction == Direction::Store;
        match home {
            Home::Constant(_) if stores => {}
            Home::Constant(bits) => out.push(Inst::copy(reg, Operand::Constant(bits))),
            Home::Accumulator(home) if stores => out.push(Inst::copy(home, reg)),
            Home::Accumulator(home) => out.push(Inst::copy(reg, home)),
            Home::Lane(vgpr, lane) => out.push(move_lane(reg, vgpr, lane, direction)),
            Home::Scratch(offset) => {
                self.in_frame(reg, offset, || code.fresh(Bank::Vector, 1), direction, out)
            }
            Home::LaneOfScratch { offset, lane, staging } => {
                let (exec, moved) =
                    (Reg::exec(self.subtarget), || move_lane(reg, staging.data, lane, direction));
                let saved = code.fresh(Bank::Scalar, exec.count);
                out.extend(stores.then(moved));
                out.extend([
                    Inst::copy(saved, exec),
                    Inst::copy(exec, Operand::Constant(1 << lane)),
                ]);
                self.in_frame(staging.data, offset, || staging.address, direction, out);
                out.push(Inst::copy(exec, saved));
                out.extend((!stores).then(moved));
            }
        }
    }

    /// Appends an access to a dword of the frame. `address` gives a VGPR for a far offset.
    fn in_frame(
        &self,
        vgpr: Reg,
        offset: u32,
        address: impl FnOnce() -> Reg,
        direction: Direction,
        out: &mut Vec<Inst>,
    ) {
        let mut place = Access::default();
        if self.is_near(offset) {
            place.offset = offset as i32;
        } else {
            let address = address();
            out.push(Inst::copy(address, Operand::Constant(offset.into())));
            place.vaddr = address.into();
        }
        let base = (self.description.kind == Kind::Callable).then_some(STACK_POINTER);
        out.push(self.access(vgpr, base, place, direction));
    }

    /// The load and the store of one dword of scratch memory.
    fn opcodes(&self) -> [isa::Opcode; 2] {
        match self.subtarget.has(Feature::ArchitectedFlatScratch) {
            true => [isa::scratch_load_dword::OPCODE, isa::scratch_store_dword::OPCODE],
            false => [isa::buffer_load_dword::OPCODE, isa::buffer_store_dword::OPCODE],
        }
    }

    /// Whether an instruction can hold this offset.
    pub(super) fn is_near(&self, offset: u32) -> bool {
        self.subtarget.offset_range(self.opcodes()[0].format()).contains(&(offset as i32))
    }

    /// The load or store at `place`, which counts from the SGPR `base` if there is one.
    pub(super) fn access(
        &self,
        vgpr: Reg,
        base: Option<Reg>,
        mut place: Access,
        direction: Direction,
    ) -> Inst {
        match direction {
            Direction::Fetch => place.dst = Some(vgpr),
            Direction::Store => place.data = vgpr.into(),
        }
        if self.subtarget.has(Feature::ArchitectedFlatScratch) {
            place.saddr = base.map_or(Operand::Off, Operand::from);
        } else {
            place.saddr = scratch_resource(self.layout).into();
            place.extra = base.map_or(Operand::Constant(0), Operand::from);
        }
        Inst::memory(self.opcodes()[usize::from(direction == Direction::Store)], place)
    }
}

fn move_lane(sgpr: Reg, vgpr: Reg, lane: u32, direction: Direction) -> Inst {
    let lane = Operand::Constant(lane.into());
    match direction {
        Direction::Fetch => Inst::new(isa::v_readlane_b32::OPCODE, &[sgpr], &[vgpr.into(), lane]),
        Direction::Store => {
            Inst::new(isa::v_writelane_b32::OPCODE, &[vgpr], &[sgpr.into(), lane, vgpr.into()])
        }
    }
}
