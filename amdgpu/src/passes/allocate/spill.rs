//! Chooses the registers to spill, and rewrites their uses. A spilled register is stored in its
//! [home](super::homes) after each write, and fetched from there before each read.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::num::NonZeroU16;

use eggfold_engine::ir::Position;
use rustc_hash::FxHashMap;

use super::Shortage;
use super::homes::{Direction, Home, Homes};
use super::pressure::Pressure;
use crate::passes::liveness::{Liveness, Segment, Slot};
use crate::target::isa::{self, Opcode};
use crate::target::mir::{Bank, VirtualFunction, units};
use crate::target::mir::{Inst, Operand, Reg};

/// The number of registers that are left free for reloaded values and for the gaps between tuples.
/// It grows with each attempt.
const SLACK: u32 = 4;
/// A use in a loop counts as this many outside it.
const LOOP_WEIGHT: f32 = 6.0;

pub(super) struct Spiller {
    bank: Bank,
    /// The virtual registers from this one on hold reloaded values, and are never spilled.
    original_units: usize,
    target: u32,
    /// The values of the IR whose VGPRs are spilled, each with its number.
    numbers: FxHashMap<Position, NonZeroU16>,
}

impl Spiller {
    pub(super) fn new(code: &VirtualFunction, bank: Bank, limit: u32) -> Spiller {
        let original_units = code.unit_count(bank);
        Spiller { bank, original_units, target: limit, numbers: FxHashMap::default() }
    }

    /// The positions of the spilled values, by their numbers.
    pub(super) fn spilled(self) -> impl Iterator<Item = Position> {
        let mut numbered: Vec<_> = self.numbers.into_iter().collect();
        numbered.sort_unstable_by_key(|&(_, number)| number);
        numbered.into_iter().map(|(position, _)| position)
    }

    fn origin(&self, code: &VirtualFunction, unit: usize) -> Option<Position> {
        code.origins.get(unit).copied().filter(|_| self.bank == Bank::Vector)
    }

    /// Spills registers after an assignment has failed. Each call aims at a lower pressure than the
    /// one before. The last attempt spills all that it can, so that only the operands of one
    /// instruction at a time need registers.
    pub(super) fn relieve(
        &mut self,
        code: &mut VirtualFunction,
        liveness: &Liveness,
        storage: &mut Homes,
    ) -> Result<(), Shortage> {
        if self.target == 0 {
            return Err(Shortage::Registers(self.bank));
        }
        let (mut by_slot, row) = (liveness.pressure(), storage.banks[self.bank]);
        if storage.has_sites {
            // The registers that a site names or clobbers are not there for other values.
            let allocatable = row.allocatable();
            for segment in liveness.fixed.iter().filter(|it| allocatable.contains(it.value)) {
                by_slot[segment.slots()].iter_mut().for_each(|live| *live += 1);
            }
        }
        let (peak, mut pressure) =
            (by_slot.iter().copied().max().unwrap_or(0), Pressure::new(&by_slot));
        self.target = self.target.min(peak).saturating_sub(SLACK);
        let (mut homes, mut stored) = (vec![None; code.unit_count(self.bank)], Vec::new());
        for (unit, constant) in self.candidates(code, liveness) {
            let ranges = || liveness.segments[unit].iter().map(Segment::slots);
            if ranges().any(|slots| pressure.peak(&slots) > self.target) {
                ranges().for_each(|slots| pressure.lower(&slots));
                homes[unit] = constant.map(Home::Constant);
                stored.extend(constant.is_none().then_some(unit));
            }
        }
        // Two spilled registers share a home if the first is dead before the second is written.
        stored.sort_by_key(|&unit| liveness.segments[unit][0].start);
        let mut by_end = BinaryHeap::<Reverse<(Slot, usize)>>::new();
        for unit in stored {
            let number = u16::try_from(self.numbers.len() + 1).ok().and_then(NonZeroU16::new);
            if let Some((origin, number)) = self.origin(code, unit).zip(number) {
                self.numbers.entry(origin).or_insert(number);
            }
            let segments = &liveness.segments[unit];
            let is_over = |first: &PeekMut<Reverse<(Slot, usize)>>| first.0.0 < segments[0].start;
            homes[unit] = match by_end.peek_mut().filter(is_over).map(PeekMut::pop) {
                Some(Reverse((_, earlier))) => homes[earlier],
                None => Some(storage.add(code, self.bank)?),
            };
            by_end.extend(segments.iter().map(|segment| Reverse((segment.end, unit))).min());
        }
        // Making a home may have added registers.
        homes.resize(code.unit_count(self.bank), None);
        for index in 0..code.function.blocks.len() {
            let mut out = Vec::new();
            for inst in std::mem::take(&mut code.function.blocks[index].insts) {
                self.rewrite(code, inst, &homes, storage, &mut out);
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

    /// Replaces each operand that has a spilled register by new registers, which are reloaded just
    /// before the instruction or spilled just after it.
    fn rewrite(
        &self,
        code: &mut VirtualFunction,
        mut inst: Inst,
        homes: &[Option<Home>],
        storage: &Homes,
        out: &mut Vec<Inst>,
    ) {
        let is_spilled = |reg: &Reg| {
            reg.file == self.bank.virtual_file() && homes[units(*reg)].iter().any(Option::is_some)
        };
        let transfer = |code: &mut VirtualFunction,
                        stand_in: Reg,
                        original: Reg,
                        direction,
                        out: &mut Vec<Inst>| {
            for (offset, unit) in (0..).zip(units(original)) {
                let (stand_in, original) = (stand_in.unit(offset), original.unit(offset));
                match (homes[unit], direction) {
                    (Some(home @ Home::Constant(_)), _) => {
                        storage.transfer(code, stand_in, home, direction, out)
                    }
                    (Some(home), _) => {
                        storage.transfer(code, stand_in, home, direction, out);
                        let number = self.origin(code, unit).and_then(|it| self.numbers.get(&it));
                        out.last_mut()
                            .into_iter()
                            .for_each(|it| it.modifiers.spilled = number.copied());
                    }
                    (None, Direction::Store) => out.push(Inst::copy(original, stand_in)),
                    (None, Direction::Fetch) => out.push(Inst::copy(stand_in, original)),
                }
            }
        };
        let mut stand_ins: Vec<(Reg, Reg)> = Vec::new();
        for operand in &mut inst.uses {
            let Some(reg) = operand.reg().filter(is_spilled) else { continue };
            if !stand_ins.iter().any(|&(known, _)| known == reg) {
                let stand_in = code.fresh(self.bank, reg.count);
                transfer(code, stand_in, reg, Direction::Fetch, out);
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
        let is_site = inst.opcode.is_site();
        for (position, def) in inst.defs.iter_mut().enumerate().filter(|(_, def)| is_spilled(def)) {
            let read = stand_ins.iter().find(|it| is_site && it.0 == *def).map(|it| it.1);
            let stand_in = tied
                .filter(|_| position == 0)
                .or(read)
                .unwrap_or_else(|| code.fresh(self.bank, def.count));
            transfer(code, stand_in, *def, Direction::Store, &mut after);
            *def = stand_in;
        }
        out.push(inst);
        out.append(&mut after);
    }
}
