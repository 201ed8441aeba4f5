//! Computes live ranges. It takes machine code and a register bank, and gives the segments in which
//! each virtual register is live, and those in which physical registers are already in use.

mod blocks;

use std::ops::Range;

use smallvec::SmallVec;

use self::blocks::{LiveOut, Occurrences};
use crate::target::isa::Opcode;
use crate::target::mir::{Bank, RegisterSet, Unit, VirtualFunction, units};
use crate::target::mir::{File, Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

/// A point in the code. Instruction `n` reads at `2n` and writes at `2n + 1`.
pub(super) type Slot = u32;

/// From `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Segment {
    pub(super) start: Slot,
    pub(super) end: Slot,
    /// The value that the register holds. If it is only ever a copy of a register with one
    /// definition, that is the other register, and otherwise it is its own number. Segments with
    /// the same value can share a physical register even where they overlap.
    pub(super) value: Unit,
}

impl Segment {
    pub(super) fn slots(&self) -> Range<usize> {
        self.start as usize..self.end as usize + 1
    }
}

/// In order of their starts.
pub(super) type Segments = SmallVec<[Segment; 1]>;

pub(super) struct Liveness {
    /// By virtual register.
    pub(super) segments: Vec<Segments>,
    /// Where physical registers are in use; `value` is the register.
    pub(super) fixed: Vec<Segment>,
    /// By virtual register: how many instructions write it.
    pub(super) definitions: Vec<u32>,
    /// By block: its first slot. One more entry ends the last block.
    pub(super) starts: Vec<Slot>,
}

const DEAD: Slot = Slot::MAX;
const NO_BLOCK: u32 = u32::MAX;

impl Liveness {
    pub(super) fn new(code: &VirtualFunction, bank: Bank, subtarget: &Subtarget) -> Liveness {
        let (blocks, count) = (&code.function.blocks, code.unit_count(bank));
        let mut starts = vec![0];
        // An empty block gets slots too, so that what is live through it has a segment.
        blocks.iter().for_each(|block| {
            starts.push(starts[starts.len() - 1] + 2 * block.insts.len() as Slot + 2)
        });
        let mut liveness = Liveness {
            segments: (0..count).map(|_| Segments::new()).collect(),
            fixed: Vec::new(),
            definitions: vec![0; count],
            starts,
        };
        let mut copies = Vec::new();
        let occurrences = liveness.survey(code, bank, &mut copies);
        let live_out = match bank.is_per_lane() {
            true => LiveOut::new(&occurrences, &code.lane_predecessors),
            false => LiveOut::new(&occurrences, &code.wave_predecessors()),
        };
        let values = liveness.values(&copies);
        let mut scan = Scan {
            bank,
            subtarget,
            values,
            ends: vec![DEAD; count],
            fixed_ends: [DEAD; RegisterSet::CAPACITY as usize],
            open: Vec::new(),
            open_fixed: Vec::new(),
        };
        for (index, block) in blocks.iter().enumerate().rev() {
            scan.block(&mut liveness, &block.insts, index, live_out.of(index));
        }
        liveness.segments.iter_mut().for_each(|segments| segments.reverse());
        for runs in live_out.crossed.chunk_by(|a, b| a.0 == b.0) {
            let (unit, slot) = (runs[0].0 as usize, |block: u32| liveness.starts[block as usize]);
            let value = scan.values[unit];
            let through = |(_, run): &(Unit, Range<u32>)| Segment {
                start: slot(run.start),
                end: slot(run.end) - 1,
                value,
            };
            liveness.segments[unit].extend(runs.iter().map(through));
            liveness.segments[unit].sort_unstable_by_key(|segment| segment.start);
        }
        liveness
    }

    /// By slot: how many of these segments cover it.
    pub(super) fn pressure<'a>(&self, segments: impl Iterator<Item = &'a Segment>) -> Vec<u32> {
        let mut changes = vec![0i32; self.starts[self.starts.len() - 1] as usize + 1];
        for segment in segments {
            changes[segment.start as usize] += 1;
            changes[segment.end as usize + 1] -= 1;
        }
        let mut live = 0;
        changes
            .into_iter()
            .map(|change| {
                live += change;
                live as u32
            })
            .collect()
    }

    /// Counts the definitions, and lists the copies.
    fn survey(
        &mut self,
        code: &VirtualFunction,
        bank: Bank,
        copies: &mut Vec<(Reg, Reg)>,
    ) -> Occurrences {
        let (blocks, file) = (&code.function.blocks, bank.virtual_file());
        // By register: the last block to define or need it.
        let mut seen = vec![[NO_BLOCK; 2]; self.segments.len()];
        let mut first_definition = vec![NO_BLOCK; self.segments.len()];
        let (mut exposed, mut redefined) = (Vec::new(), Vec::new());
        for (index, block) in (0..).zip(blocks) {
            for inst in &block.insts {
                copies.extend(virtual_copy(inst, bank));
                for_each_unit(inst.used_regs(), file, |unit| {
                    if seen[unit][0] != index && seen[unit][1] != index {
                        seen[unit][1] = index;
                        exposed.push((unit as Unit, index));
                    }
                });
                for_each_unit(inst.defs.iter().copied(), file, |unit| {
                    self.definitions[unit] += 1;
                    first_definition[unit] = first_definition[unit].min(index);
                    if std::mem::replace(&mut seen[unit][0], index) != index
                        && first_definition[unit] != index
                    {
                        redefined.push((unit as Unit, index));
                    }
                });
            }
        }
        exposed.sort_unstable();
        redefined.sort_unstable();
        Occurrences { first_definition, redefined, exposed }
    }

    /// By register: the one that it is always a copy of, or itself.
    fn values(&self, copies: &[(Reg, Reg)]) -> Vec<Unit> {
        let mut values: Vec<Unit> = (0..self.segments.len() as Unit).collect();
        for &(to, from) in copies {
            for (to, from) in units(to)
                .zip(units(from))
                .filter(|&(to, from)| self.definitions[to] == 1 && self.definitions[from] == 1)
            {
                values[to] = values[from];
            }
        }
        values
    }
}

#[inline]
fn for_each_unit(regs: impl Iterator<Item = Reg>, file: File, mut visit: impl FnMut(usize)) {
    regs.filter(|reg| reg.file == file).for_each(|reg| units(reg).for_each(&mut visit));
}

/// Adds a segment that comes before all the others, which are kept in reverse order. If it touches
/// the earliest of them, the two are joined.
#[inline]
fn prepend(segments: &mut Segments, segment: Segment) {
    match segments.last_mut() {
        Some(next) if next.start == segment.end + 1 && next.value == segment.value => {
            next.start = segment.start
        }
        _ => segments.push(segment),
    }
}

/// The destination and the source of a copy between virtual registers of a bank.
pub(super) fn virtual_copy(inst: &Inst, bank: Bank) -> Option<(Reg, Reg)> {
    match (inst.opcode == Opcode::COPY).then(|| (inst.defs[0], inst.uses[0]))? {
        (to, Operand::Reg(from)) if [to.file, from.file] == [bank.virtual_file(); 2] => {
            Some((to, from))
        }
        _ => None,
    }
}

/// A backward pass over one block at a time.
struct Scan<'a> {
    bank: Bank,
    subtarget: &'a Subtarget,
    values: Vec<Unit>,
    /// By register: where its open segment ends.
    ends: Vec<Slot>,
    fixed_ends: [Slot; RegisterSet::CAPACITY as usize],
    open: Vec<Unit>,
    open_fixed: Vec<Unit>,
}

impl Scan<'_> {
    fn block(&mut self, liveness: &mut Liveness, insts: &[Inst], index: usize, live_out: &[Unit]) {
        let first = liveness.starts[index];
        for &unit in live_out {
            self.ends[unit as usize] = liveness.starts[index + 1] - 1;
        }
        self.open.extend(live_out);
        for (number, inst) in insts.iter().enumerate().rev() {
            let read = first + 2 * number as Slot;
            // Accumulator registers hold only spilled values, and are not allocated.
            for (position, &def) in inst.defs.iter().enumerate().filter(|it| !it.1.is_accumulator())
            {
                if def.file == self.bank.virtual_file() || def.file == self.bank.physical_file() {
                    let is_early = position == 0 && inst.clobbers_early(self.subtarget);
                    self.define(liveness, inst, def, read + Slot::from(!is_early), read + 1);
                }
            }
            if inst.opcode.is_site() {
                let is_kept = |reg: &Reg| {
                    !reg.is_accumulator() && !inst.defs.iter().any(|def| def.overlaps(*reg))
                };
                inst.late_uses().filter(is_kept).for_each(|reg| self.read(reg, read + 1));
            }
            // A matrix instruction still reads its factors while it writes.
            for factor in inst.used_regs().take(if inst.opcode.matrix().is_some() { 2 } else { 0 })
            {
                self.read(factor, read + 1);
            }
            inst.used_regs()
                .filter(|reg| !reg.is_accumulator())
                .for_each(|reg| self.read(reg, read));
        }
        for unit in self.open.drain(..) {
            let end = std::mem::replace(&mut self.ends[unit as usize], DEAD);
            if end != DEAD {
                let value = self.values[unit as usize];
                prepend(
                    &mut liveness.segments[unit as usize],
                    Segment { start: first, end, value },
                );
            }
        }
        for value in self.open_fixed.drain(..) {
            let end = std::mem::replace(&mut self.fixed_ends[value as usize], DEAD);
            liveness.fixed.extend((end != DEAD).then_some(Segment { start: first, end, value }));
        }
    }

    fn define(
        &mut self,
        liveness: &mut Liveness,
        inst: &Inst,
        def: Reg,
        start: Slot,
        written: Slot,
    ) {
        let close = |end: &mut Slot| {
            Some(std::mem::replace(end, DEAD)).filter(|&end| end != DEAD).unwrap_or(written)
        };
        if def.file == self.bank.physical_file() {
            liveness.fixed.extend(units(def).map(|unit| Segment {
                start,
                end: close(&mut self.fixed_ends[unit]),
                value: unit as Unit,
            }));
        } else {
            // A load writes all its registers at some time before it is waited for, and the wait
            // comes at the first use of any of them. So the unused ones must stay reserved until
            // then.
            if def.count > 1 && inst.opcode.format().is_memory() {
                let loaded = &mut self.ends[units(def)];
                let waited = loaded.iter().copied().min().unwrap_or(DEAD);
                loaded.iter_mut().filter(|end| **end == DEAD).for_each(|end| *end = waited);
            }
            let source = virtual_copy(inst, self.bank).map(|(_, from)| from.index as usize);
            for (offset, unit) in units(def).enumerate() {
                let copied = source
                    .map(|first| first + offset)
                    .filter(|&from| liveness.definitions[from] == 1);
                let value = self.values[copied.unwrap_or(unit)];
                let end = close(&mut self.ends[unit]);
                prepend(&mut liveness.segments[unit], Segment { start, end, value });
            }
        }
    }

    fn read(&mut self, reg: Reg, slot: Slot) {
        let (ends, open) = match reg.file {
            file if file == self.bank.virtual_file() => (&mut self.ends[..], &mut self.open),
            file if file == self.bank.physical_file() => {
                (&mut self.fixed_ends[..], &mut self.open_fixed)
            }
            _ => return,
        };
        for unit in units(reg) {
            if ends[unit] == DEAD {
                ends[unit] = slot;
                open.push(unit as Unit);
            }
        }
    }
}
