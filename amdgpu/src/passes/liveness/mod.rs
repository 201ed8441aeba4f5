//! Computes live ranges. It takes machine code and a register bank, and gives the segments in which
//! each virtual register is live, and those in which physical registers are already in use.

mod blocks;
mod survey;

use std::ops::{Index, Range, RangeInclusive};

use self::blocks::LiveOut;
use self::survey::{Access, Event, Survey};
use crate::target::isa::Opcode;
use crate::target::mir::{Bank, Inst, Operand, Reg, RegisterSet, Unit, VirtualFunction};
use crate::target::subtarget::Subtarget;

/// A point in the code. Instruction `n` reads at `2n` and writes at `2n + 1`.
pub(super) type Slot = u32;

/// From `start` to `end`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// The segments of each virtual register, in order of their starts.
pub(super) struct Ranges {
    segments: Vec<Segment>,
    /// By register: where its segments start. One more entry ends the last register's.
    starts: Vec<u32>,
}

impl Ranges {
    /// `found` has each register's segments from the last to the first.
    pub(super) fn new(found: &[(Unit, Segment)], count: usize) -> Ranges {
        let (starts, segments) = group(found, count);
        Ranges { segments, starts }
    }

    /// How many registers there are.
    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Those of all registers.
    pub(super) fn all(&self) -> &[Segment] {
        &self.segments
    }

    /// Those of each register in turn.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Segment]> {
        (0..self.len()).map(|unit| &self[unit])
    }
}

impl Index<usize> for Ranges {
    type Output = [Segment];

    #[inline]
    fn index(&self, unit: usize) -> &[Segment] {
        &self.segments[self.starts[unit] as usize..self.starts[unit + 1] as usize]
    }
}

/// Sorts items by their keys, which are below `count`, and reverses those of each key. Also gives where each
/// key's items start, and where the last key's end.
fn group<T: Copy + Default>(items: &[(u32, T)], count: usize) -> (Vec<u32>, Vec<T>) {
    let (mut starts, mut sorted) = (vec![0; count + 1], vec![T::default(); items.len()]);
    items.iter().for_each(|&(key, _)| starts[key as usize] += 1);
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    for &(key, item) in items {
        starts[key as usize] -= 1;
        sorted[starts[key as usize] as usize] = item;
    }
    (starts, sorted)
}

pub(super) struct Liveness {
    pub(super) segments: Ranges,
    /// Where physical registers are in use; `value` is the register.
    pub(super) fixed: Vec<Segment>,
    /// By block: its first slot. One more entry ends the last block.
    pub(super) starts: Vec<Slot>,
}

const DEAD: Slot = Slot::MAX;
const NONE: u32 = u32::MAX;

impl Liveness {
    pub(super) fn new(code: &VirtualFunction, bank: Bank, subtarget: &Subtarget) -> Liveness {
        let (count, survey) = (code.unit_count(bank), Survey::new(code, bank, subtarget));
        let live_out = match bank.is_per_lane() {
            true => LiveOut::new(&survey.occurrences, &code.lane_predecessors),
            false => LiveOut::new(&survey.occurrences, &code.wave_predecessors()),
        };
        let mut scan = Scan {
            survey: &survey,
            ends: vec![DEAD; count + RegisterSet::CAPACITY as usize],
            open: Vec::new(),
            found: Vec::with_capacity(count + count / 2),
            earliest: vec![NONE; count],
            fixed: Vec::new(),
        };
        for block in (0..code.function.blocks.len()).rev() {
            scan.block(block, live_out.of(block));
        }
        let Scan { mut found, fixed, .. } = scan;
        let slot = |block: u32| survey.starts[block as usize];
        found.extend(live_out.crossed.iter().map(|&(unit, ref run)| {
            let value = survey.values[unit as usize];
            (unit, Segment { start: slot(run.start), end: slot(run.end) - 1, value })
        }));
        let mut segments = Ranges::new(&found, count);
        for runs in live_out.crossed.chunk_by(|a, b| a.0 == b.0) {
            let [first, end] =
                [0, 1].map(|next| segments.starts[runs[0].0 as usize + next] as usize);
            segments.segments[first..end].sort_unstable_by_key(|segment| segment.start);
        }
        Liveness { segments, fixed, starts: survey.starts }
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
}

/// The destination and the source of a copy between virtual registers of a bank.
#[inline]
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
    survey: &'a Survey,
    /// By register, the virtual ones first: where its open segment ends.
    ends: Vec<Slot>,
    open: Vec<Unit>,
    found: Vec<(Unit, Segment)>,
    /// By virtual register: the place in `found` of its earliest segment so far.
    earliest: Vec<u32>,
    fixed: Vec<Segment>,
}

impl Scan<'_> {
    fn block(&mut self, block: usize, live_out: &[Unit]) {
        let survey = self.survey;
        for &unit in live_out {
            self.ends[unit as usize] = survey.starts[block + 1] - 1;
        }
        self.open.extend(live_out);
        for &Event { unit, slot, kind } in survey.events(block).iter().rev() {
            let end = &mut self.ends[unit as usize];
            let value = match kind {
                Access::Read if *end == DEAD => {
                    *end = slot;
                    self.open.push(unit);
                    continue;
                }
                Access::Read => continue,
                Access::Load { count } => {
                    let loaded = &mut self.ends[unit as usize..][..count as usize];
                    let waited = loaded.iter().copied().min().unwrap_or(DEAD);
                    loaded.iter_mut().filter(|end| **end == DEAD).for_each(|end| *end = waited);
                    continue;
                }
                Access::Copy { from } if survey.definitions[from as usize] == 1 => from,
                Access::Copy { .. } | Access::Write => unit,
            };
            let end = std::mem::replace(end, DEAD);
            self.add(unit, value, slot..=if end == DEAD { slot | 1 } else { end });
        }
        while let Some(unit) = self.open.pop() {
            let end = std::mem::replace(&mut self.ends[unit as usize], DEAD);
            if end != DEAD {
                self.add(unit, unit, survey.starts[block]..=end);
            }
        }
    }

    /// Adds a segment in which a register holds what `source` does. It comes before all the register's
    /// others. If it touches the earliest of them, the two are joined.
    #[inline]
    fn add(&mut self, unit: Unit, source: Unit, slots: RangeInclusive<Slot>) {
        let ((start, end), count) = (slots.into_inner(), self.earliest.len() as Unit);
        let Some(earliest) = self.earliest.get_mut(unit as usize) else {
            return self.fixed.push(Segment { start, end, value: unit - count });
        };
        let value = self.survey.values[source as usize];
        match self.found.get_mut(*earliest as usize) {
            Some((_, next)) if next.start == end + 1 && next.value == value => next.start = start,
            _ => {
                *earliest = self.found.len() as u32;
                self.found.push((unit, Segment { start, end, value }));
            }
        }
    }
}
