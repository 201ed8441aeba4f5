//! Where spilled registers are kept, and the instructions that store and fetch them.
//!
//! A VGPR is kept in an accumulator register while there are any, and else in scratch memory. An SGPR is kept in one lane of a VGPR while there are VGPRs to
//! spare, and after that in the scratch memory of one lane.

use super::Shortage;
use crate::target::abi::convention::{STACK_POINTER, scratch_resource};
use crate::target::abi::{Banks, Description, Input, Kind, Layout, SpillsTo};
use crate::target::isa;
use crate::target::mir::{Access, Inst, Operand, Reg};
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::subtarget::{Feature, Subtarget};

#[derive(Clone, Copy)]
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
#[derive(Clone, Copy)]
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
    subtarget: &'a Subtarget,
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
        description: &'a mut Description,
        banks: Banks,
        layout: &'a Layout,
        subtarget: &'a Subtarget,
    ) -> Homes<'a> {
        Homes {
            description,
            layout,
            subtarget,
            banks,
            spare_vgprs: None,
            latest: None,
            accumulators: 0,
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
        // The last two spare VGPRs are for staging.
        let has_spare = self.spare_vgprs(code, host).len() > 2;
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

    /// The offset of one more dword of the frame.
    fn reserve_dword(&mut self, bank: Bank) -> Result<u32, Shortage> {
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
            let regs = insts.flat_map(|inst| inst.defs.iter().copied().chain(inst.used_regs()));
            let fixed = regs.filter(|reg| reg.file == host.physical_file());
            let first = fixed.map(Reg::end).max().unwrap_or(0);
            let mut spare: Vec<u32> =
                self.banks[host].allocatable().iter().filter(|&index| index >= first).collect();
            if !matches!(self.description.kind, Kind::Shader(_)) {
                spare.truncate(spare.len() / 2);
            }
            spare.reverse();
            spare
        })
    }

    fn take_vgpr(
        &mut self,
        code: &mut VirtualFunction,
        bank: Bank,
        host: Bank,
    ) -> Result<Reg, Shortage> {
        let index = self.spare_vgprs(code, host).pop().ok_or(Shortage::Registers(bank))?;
        let vgpr = Reg { file: host.physical_file(), index, count: 1 };
        self.banks[host].reserved.insert(index);
        if self.description.kind == Kind::Callable {
            let offset = self.reserve_dword(bank)?;
            self.preserve(code, vgpr, offset);
        }
        Ok(vgpr)
    }

    /// Writing a lane ignores `exec`, and a caller's inactive lanes must survive the call. So the
    /// whole VGPR is saved on entry and restored on return, when `vcc` and `scc` are free.
    fn preserve(&self, code: &mut VirtualFunction, vgpr: Reg, offset: u32) {
        let (vcc, exec) = (Reg::vcc(self.subtarget), Reg::exec(self.subtarget));
        let [save, restore] = [Direction::Store, Direction::Fetch].map(|direction| {
            let mut insts =
                vec![Inst::copy(vcc, exec), Inst::copy(exec, Operand::Constant(u64::MAX))];
            let (mut base, mut offset) = (STACK_POINTER, offset);
            // The save runs with all lanes enabled, so it cannot borrow another VGPR for an offset
            // that is too large for the instruction.
            if !self.is_near(offset) {
                let is_per_lane = self.subtarget.has(Feature::ArchitectedFlatScratch);
                let lanes = if is_per_lane { 1 } else { self.subtarget.wave_size() };
                let terms = [base.into(), Operand::Constant(u64::from(offset) * u64::from(lanes))];
                (base, offset) = (code.fresh(Bank::Scalar, 1), 0);
                insts.push(Inst::new(isa::s_add_u32::OPCODE, &[base, Reg::SCC], &terms));
            }
            let place = Access { offset: offset as i32, ..Access::default() };
            insts.extend([self.access(vgpr, Some(base), place, direction), Inst::copy(exec, vcc)]);
            insts
        });
        code.function.blocks[0].insts.splice(..0, save);
        if let Some(last) = code.function.blocks.last_mut() {
            let end = last.insts.len() - 1;
            last.insts.splice(end..end, restore);
        }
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
    fn is_near(&self, offset: u32) -> bool {
        self.subtarget.offset_range(self.opcodes()[0].format()).contains(&(offset as i32))
    }

    /// The load or store at `place`, which counts from the SGPR `base` if there is one.
    fn access(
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
