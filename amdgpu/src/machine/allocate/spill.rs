//! Spilling. A spilled register is stored after each write and fetched before each read: an SGPR
//! in one lane of a VGPR, a VGPR in scratch memory. A constant is simply made again.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use super::Shortage;
use super::pressure::Pressure;
use crate::abi::{Description, Input, Kind, Layout};
use crate::isa::{self, Opcode};
use crate::machine::convention::{RegisterSet, STACK_POINTER, scratch_resource};
use crate::machine::liveness::{Liveness, Segment, Slot};
use crate::machine::{Bank, VirtualFunction, units};
use crate::mir::{Access, Inst, Operand, Reg};
use crate::subtarget::{Feature, Subtarget};

/// Room that is left for fetched values and for the gaps between tuples. It grows with each try.
const SLACK: u32 = 4;
/// Every scratch instruction holds the offsets below this.
const NEAR_OFFSETS: u32 = 2048;
/// A use in a loop counts as this many outside it.
const LOOP_WEIGHT: f32 = 6.0;

#[derive(Clone, Copy)]
enum Home {
    Constant(u64),
    Lane(Reg, u32),
    Scratch(u32),
}

pub(super) struct Spiller<'a> {
    bank: Bank,
    layout: &'a Layout,
    subtarget: &'a Subtarget,
    /// The registers from this one on hold fetched values, and are never spilled.
    original_units: usize,
    target: u32,
    /// The VGPR that spilled SGPRs are filling, and its next lane.
    open_vgpr: Option<(Reg, u32)>,
    is_callable: bool,
}

/// The offset of one more dword of the frame.
fn reserve_dword(description: &mut Description) -> u32 {
    description.scratch_bytes = description.scratch_bytes.next_multiple_of(4) + 4;
    description.scratch_bytes - 4
}

impl<'a> Spiller<'a> {
    pub(super) fn new(
        code: &VirtualFunction,
        bank: Bank,
        limit: u32,
        layout: &'a Layout,
        subtarget: &'a Subtarget,
    ) -> Spiller<'a> {
        Spiller {
            bank,
            layout,
            subtarget,
            original_units: code.unit_count(bank),
            target: limit,
            open_vgpr: None,
            is_callable: false,
        }
    }

    /// Spills enough to bring the pressure below what it was brought to last time.
    pub(super) fn relieve(
        &mut self,
        code: &mut VirtualFunction,
        liveness: &Liveness,
        description: &mut Description,
        vgprs: &mut RegisterSet,
    ) -> Result<(), Shortage> {
        self.is_callable = description.kind == Kind::Callable;
        let by_slot = liveness.pressure();
        let (peak, mut pressure) =
            (by_slot.iter().copied().max().unwrap_or(0), Pressure::new(&by_slot));
        self.target =
            self.target.min(peak).checked_sub(SLACK).ok_or(Shortage::Registers(self.bank))?;
        let (mut homes, mut stored) = (vec![None; code.unit_count(self.bank)], Vec::new());
        for (unit, constant) in self.candidates(code, liveness) {
            let ranges = || liveness.segments[unit].iter().map(Segment::slots);
            if ranges().any(|slots| pressure.peak(&slots) > self.target) {
                ranges().for_each(|slots| pressure.lower(&slots));
                homes[unit] = constant.map(Home::Constant);
                stored.extend(constant.is_none().then_some(unit));
            }
        }
        // A home is used again once the register that had it is live no more.
        stored.sort_by_key(|&unit| liveness.segments[unit][0].start);
        let mut by_end = BinaryHeap::<Reverse<(Slot, usize)>>::new();
        for unit in stored {
            let segments = &liveness.segments[unit];
            let is_over = |first: &PeekMut<Reverse<(Slot, usize)>>| first.0.0 < segments[0].start;
            homes[unit] = match by_end.peek_mut().filter(is_over).map(PeekMut::pop) {
                Some(Reverse((_, earlier))) => homes[earlier],
                None if self.bank == Bank::Scalar => Some(self.lane(code, description, vgprs)?),
                None => Some(self.scratch(description)?),
            };
            by_end.extend(segments.iter().map(|segment| Reverse((segment.end, unit))).min());
        }
        for index in 0..code.function.blocks.len() {
            let mut out = Vec::new();
            for inst in std::mem::take(&mut code.function.blocks[index].insts) {
                self.rewrite(code, inst, &homes, &mut out);
            }
            code.function.blocks[index].insts = out;
        }
        Ok(())
    }

    /// The registers that may be spilled, best first, each with the constant that it holds.
    fn candidates(&self, code: &VirtualFunction, liveness: &Liveness) -> Vec<(usize, Option<u64>)> {
        let count = code.unit_count(self.bank);
        let (mut weights, mut constants) = (vec![0f32; count], vec![None; count]);
        for (block, &depth) in code.function.blocks.iter().zip(&code.depths) {
            for inst in &block.insts {
                // Nothing may come between `s_getpc_b64` and the sums that follow it.
                let weight = if inst.opcode == isa::s_getpc_b64::OPCODE {
                    f32::INFINITY
                } else {
                    LOOP_WEIGHT.powi(depth.min(8) as i32)
                };
                let own = inst
                    .defs
                    .iter()
                    .copied()
                    .chain(inst.used_regs())
                    .filter(|reg| reg.file == self.bank.virtual_file());
                own.flat_map(units).for_each(|unit| weights[unit] += weight);
                if let (true, &[def], &[Operand::Constant(bits)]) =
                    (inst.opcode == Opcode::COPY, &inst.defs[..], &inst.uses[..])
                    && def.file == self.bank.virtual_file()
                {
                    for (half, unit) in
                        units(def).enumerate().filter(|&(_, unit)| liveness.definitions[unit] == 1)
                    {
                        constants[unit] =
                            Some(bits.checked_shr(32 * half as u32).unwrap_or(0) & 0xffff_ffff);
                    }
                }
            }
        }
        let length = |unit: usize| {
            liveness.segments[unit].iter().map(|segment| segment.slots().len()).sum::<usize>()
        };
        let gain = |unit: usize| {
            length(unit) as f32 / weights[unit] * if constants[unit].is_some() { 16.0 } else { 1.0 }
        };
        let worthwhile =
            (0..self.original_units).filter(|&unit| length(unit) > 4 && weights[unit].is_finite());
        let mut ranked: Vec<(f32, usize)> = worthwhile.map(|unit| (gain(unit), unit)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, unit)| (unit, constants[unit])).collect()
    }

    fn lane(
        &mut self,
        code: &mut VirtualFunction,
        description: &mut Description,
        vgprs: &mut RegisterSet,
    ) -> Result<Home, Shortage> {
        let (vgpr, lane) =
            match self.open_vgpr.filter(|&(_, lane)| lane < self.subtarget.wave_size()) {
                Some(open) => open,
                None => {
                    let insts = code.function.blocks.iter().flat_map(|block| &block.insts);
                    let regs =
                        insts.flat_map(|inst| inst.defs.iter().copied().chain(inst.used_regs()));
                    let in_use = regs
                        .filter(|reg| reg.file == Bank::Vector.physical_file())
                        .map(Reg::end)
                        .max()
                        .unwrap_or(0);
                    let index = vgprs
                        .iter()
                        .find(|&index| index >= in_use)
                        .ok_or(Shortage::Registers(Bank::Scalar))?;
                    vgprs.remove(index);
                    if self.is_callable {
                        // With every lane on, no other VGPR is free to hold a far offset.
                        let offset = Some(reserve_dword(description))
                            .filter(|&offset| offset < NEAR_OFFSETS);
                        self.preserve(
                            code,
                            Reg::vgprs(index, 1),
                            offset.ok_or(Shortage::Registers(Bank::Scalar))?,
                        );
                    }
                    (Reg::vgprs(index, 1), 0)
                }
            };
        self.open_vgpr = Some((vgpr, lane + 1));
        Ok(Home::Lane(vgpr, lane))
    }

    /// Writing a lane ignores `exec`, and a caller's inactive lanes must survive the call. So the
    /// whole VGPR is saved on entry and restored on return, when `vcc` is free to hold `exec`.
    fn preserve(&self, code: &mut VirtualFunction, vgpr: Reg, offset: u32) {
        let (vcc, exec) = (Reg::vcc(self.subtarget), Reg::exec(self.subtarget));
        let [save, restore] = [true, false].map(|stores| {
            let mut insts =
                vec![Inst::copy(vcc, exec), Inst::copy(exec, Operand::Constant(u64::MAX))];
            let access = self.scratch_access(code, vgpr, offset, stores, &mut insts);
            insts.extend([access, Inst::copy(exec, vcc)]);
            insts
        });
        code.function.blocks[0].insts.splice(..0, save);
        if let Some(last) = code.function.blocks.last_mut() {
            let end = last.insts.len() - 1;
            last.insts.splice(end..end, restore);
        }
    }

    fn scratch(&self, description: &mut Description) -> Result<Home, Shortage> {
        let is_reachable = self.subtarget.has(Feature::ArchitectedFlatScratch)
            || self.layout.inputs().contains(Input::PrivateSegmentBuffer);
        match description.kind {
            Kind::Shader(_) => Err(Shortage::Registers(Bank::Vector)),
            Kind::Kernel if !is_reachable => Err(Shortage::NeedsScratch),
            _ => Ok(Home::Scratch(reserve_dword(description))),
        }
    }

    /// Gives each operand that has a spilled register new ones, which live just around it.
    fn rewrite(
        &self,
        code: &mut VirtualFunction,
        mut inst: Inst,
        homes: &[Option<Home>],
        out: &mut Vec<Inst>,
    ) {
        let is_spilled = |reg: &Reg| {
            reg.file == self.bank.virtual_file() && homes[units(*reg)].iter().any(Option::is_some)
        };
        let mut stand_ins: Vec<(Reg, Reg)> = Vec::new();
        for operand in &mut inst.uses {
            let Some(reg) = operand.reg().filter(is_spilled) else { continue };
            if !stand_ins.iter().any(|&(known, _)| known == reg) {
                let stand_in = code.fresh(self.bank, reg.count);
                for (offset, unit) in (0..).zip(units(reg)) {
                    self.transfer(
                        code,
                        stand_in.unit(offset),
                        reg.unit(offset),
                        homes[unit],
                        false,
                        out,
                    );
                }
                stand_ins.push((reg, stand_in));
            }
            *operand = stand_ins
                .iter()
                .find(|&&(known, _)| known == reg)
                .map_or(*operand, |&(_, stand_in)| stand_in.into());
        }
        let (tied, is_copy) =
            (inst.tied_use().and_then(|index| inst.uses[index].reg()), inst.opcode == Opcode::COPY);
        if is_copy
            && is_spilled(&inst.defs[0])
            && homes[units(inst.defs[0])].iter().all(|home| matches!(home, Some(Home::Constant(_))))
        {
            return;
        }
        let mut after = Vec::new();
        for (position, def) in inst.defs.iter_mut().enumerate().filter(|(_, def)| is_spilled(def)) {
            let stand_in =
                tied.filter(|_| position == 0).unwrap_or_else(|| code.fresh(self.bank, def.count));
            for (offset, unit) in (0..).zip(units(*def)) {
                self.transfer(
                    code,
                    stand_in.unit(offset),
                    def.unit(offset),
                    homes[unit],
                    true,
                    &mut after,
                );
            }
            *def = stand_in;
        }
        out.push(inst);
        out.append(&mut after);
    }

    /// Fills a stand-in from its register's home, or empties it there.
    fn transfer(
        &self,
        code: &mut VirtualFunction,
        stand_in: Reg,
        original: Reg,
        home: Option<Home>,
        stores: bool,
        out: &mut Vec<Inst>,
    ) {
        let inst = match (home, stores) {
            (None, true) => Inst::copy(original, stand_in),
            (None, false) => Inst::copy(stand_in, original),
            (Some(Home::Constant(_)), true) => return,
            (Some(Home::Constant(bits)), false) => Inst::copy(stand_in, Operand::Constant(bits)),
            (Some(Home::Lane(vgpr, lane)), true) => Inst::new(
                isa::v_writelane_b32::OPCODE,
                &[vgpr],
                &[stand_in.into(), Operand::Constant(lane.into()), vgpr.into()],
            ),
            (Some(Home::Lane(vgpr, lane)), false) => Inst::new(
                isa::v_readlane_b32::OPCODE,
                &[stand_in],
                &[vgpr.into(), Operand::Constant(lane.into())],
            ),
            (Some(Home::Scratch(offset)), _) => {
                self.scratch_access(code, stand_in, offset, stores, out)
            }
        };
        out.push(inst);
    }

    fn scratch_access(
        &self,
        code: &mut VirtualFunction,
        reg: Reg,
        offset: u32,
        stores: bool,
        out: &mut Vec<Inst>,
    ) -> Inst {
        let frame = self.is_callable.then_some(Operand::from(STACK_POINTER));
        let mut access = if stores {
            Access { data: reg.into(), ..Access::default() }
        } else {
            Access { dst: Some(reg), ..Access::default() }
        };
        let opcodes = if self.subtarget.has(Feature::ArchitectedFlatScratch) {
            access.saddr = frame.unwrap_or(Operand::Off);
            [isa::scratch_load_dword::OPCODE, isa::scratch_store_dword::OPCODE]
        } else {
            (access.saddr, access.extra) =
                (scratch_resource(self.layout).into(), frame.unwrap_or(Operand::Constant(0)));
            [isa::buffer_load_dword::OPCODE, isa::buffer_store_dword::OPCODE]
        };
        let format = opcodes[0].format();
        if self.subtarget.offset_range(format).contains(&(offset as i32)) {
            access.offset = offset as i32;
        } else {
            let address = code.fresh(Bank::Vector, 1);
            out.push(Inst::copy(address, Operand::Constant(offset.into())));
            access.vaddr = address.into();
        }
        Inst::memory(opcodes[usize::from(stores)], access)
    }
}
