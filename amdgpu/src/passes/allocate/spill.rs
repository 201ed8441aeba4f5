//! Chooses the registers to spill, and rewrites their uses. A spilled register is stored in its
//! [home](super::homes) after each write, and fetched from there before each read.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::num::NonZeroU16;

use eggfold_engine::ir::Position;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Shortage;
use super::bundles::Bundles;
use super::homes::{Direction, Home, Homes};
use super::lane::Lane;
use super::pressure::Pressure;
use crate::passes::liveness::{Liveness, Segment, Slot, virtual_copy};
use crate::target::isa::{self, Opcode};
use crate::target::mir::{Bank, VirtualFunction, units};
use crate::target::mir::{Inst, Reg};

/// The number of registers that are left free for reloaded values and for the gaps between tuples.
/// It grows with each attempt.
const SLACK: u32 = 4;
/// A use in a loop counts as this many outside it.
const LOOP_WEIGHT: f32 = 6.0;

/// Virtual registers that were coalesced into one. They share a home, so the copies between them go.
struct LiveRange<'a> {
    lane: &'a Lane,
    /// Those of them that may be spilled.
    units: SmallVec<[usize; 2]>,
    /// How often it is read and written.
    weight: f32,
    writers: u32,
    /// The last of them that an instruction other than a copy writes, after which it is named.
    maker: usize,
    /// What it holds, if that is always the same.
    constant: Option<u64>,
}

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
        bundles: &Bundles,
        storage: &mut Homes,
    ) -> Result<(), Shortage> {
        if self.target == 0 {
            return Err(Shortage::Registers(self.bank));
        }
        let (ranges, row) = (self.ranges(code, bundles), storage.banks[self.bank]);
        let mut by_slot = liveness.pressure(bundles.lanes().flat_map(Lane::segments));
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
        for range in &ranges {
            let slots = || range.lane.segments().map(Segment::slots);
            if slots().any(|slots| pressure.peak(&slots) > self.target) {
                slots().for_each(|slots| pressure.lower(&slots));
                range
                    .units
                    .iter()
                    .for_each(|&unit| homes[unit] = range.constant.map(Home::Constant));
                stored.extend(range.constant.is_none().then_some(range));
            }
        }
        // Two spilled ranges share a home if the first is dead before the second is written.
        stored.sort_by_key(|range| range.lane.start());
        let mut by_end = BinaryHeap::<Reverse<(Slot, usize)>>::new();
        for LiveRange { lane, units, maker, .. } in stored {
            let number = u16::try_from(self.numbers.len() + 1).ok().and_then(NonZeroU16::new);
            let origin = self.origin(code, *maker);
            if let Some((origin, number)) = origin.zip(number) {
                self.numbers.entry(origin).or_insert(number);
                units.iter().for_each(|&unit| {
                    code.origins.get_mut(unit).into_iter().for_each(|it| *it = origin)
                });
            }
            let is_over = |first: &PeekMut<Reverse<(Slot, usize)>>| Some(first.0.0) < lane.start();
            let home = match by_end.peek_mut().filter(is_over).map(PeekMut::pop) {
                Some(Reverse((_, earlier))) => homes[earlier],
                None => Some(storage.add(code, self.bank)?),
            };
            units.iter().for_each(|&unit| homes[unit] = home);
            by_end.extend(lane.segments().map(|segment| Reverse((segment.end, units[0]))).min());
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

    /// The live ranges that may be spilled, best first.
    fn ranges<'a>(&self, code: &VirtualFunction, bundles: &'a Bundles) -> Vec<LiveRange<'a>> {
        let mut numbers = FxHashMap::default();
        let mut ranges = Vec::<LiveRange>::new();
        let range_of: Vec<usize> = (0..code.unit_count(self.bank))
            .map(|unit| {
                let place @ (root, lane) = bundles.place(unit);
                let number = *numbers.entry(place).or_insert_with(|| {
                    let lane = &bundles.bundles[root].lanes[lane as usize];
                    ranges.push(LiveRange {
                        lane,
                        units: SmallVec::new(),
                        weight: 0.0,
                        writers: 0,
                        maker: unit,
                        constant: None,
                    });
                    ranges.len() - 1
                });
                ranges[number].units.extend((unit < self.original_units).then_some(unit));
                number
            })
            .collect();
        let is_own = |reg: &Reg| reg.file == self.bank.virtual_file();
        for (block, &depth) in code.function.blocks.iter().zip(&code.depths) {
            for inst in &block.insts {
                if let Some((to, from)) = virtual_copy(inst, self.bank)
                    && range_of[units(to)] == range_of[units(from)]
                {
                    continue;
                }
                // Nothing may come between `s_getpc_b64` and the sums that follow it.
                if inst.opcode == isa::s_getpc_b64::OPCODE && is_own(&inst.defs[0]) {
                    units(inst.defs[0])
                        .for_each(|unit| ranges[range_of[unit]].units.retain(|it| *it != unit));
                }
                let weight = LOOP_WEIGHT.powi(depth.min(8) as i32);
                for unit in inst.used_regs().filter(is_own).flat_map(units) {
                    ranges[range_of[unit]].weight += weight;
                }
                for (half, unit) in
                    inst.defs.iter().copied().filter(is_own).flat_map(|def| units(def).enumerate())
                {
                    let range = &mut ranges[range_of[unit]];
                    (range.weight, range.writers) = (range.weight + weight, range.writers + 1);
                    range.maker = if inst.opcode == Opcode::COPY { range.maker } else { unit };
                    let bits = inst.uses.first().and_then(|it| it.constant());
                    range.constant = bits
                        .filter(|_| inst.opcode == Opcode::COPY && range.writers == 1)
                        .map(|bits| bits.checked_shr(32 * half as u32).unwrap_or(0) & 0xffff_ffff);
                }
            }
        }
        let length =
            |range: &LiveRange| range.lane.segments().map(|it| it.slots().len()).sum::<usize>();
        ranges.retain(|range| length(range) > 4 && !range.units.is_empty());
        let gain = |range: &LiveRange| {
            length(range) as f32 / range.weight * if range.constant.is_some() { 16.0 } else { 1.0 }
        };
        ranges.sort_by_cached_key(|range| Reverse(gain(range).to_bits()));
        ranges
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
        if let Some((to, from)) = virtual_copy(&inst, self.bank)
            && homes[units(to)]
                .iter()
                .zip(&homes[units(from)])
                .all(|(to, from)| to.is_some() && to == from)
        {
            return;
        }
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
