//! Hides memory latency by issuing loads early. It takes machine code on virtual registers and a
//! limit on VGPRs, and reorders each block. Code stays in its order, except that before the first
//! instruction that must wait for a load, later loads and their address computations are pulled up,
//! as far as registers allow.

use smallvec::SmallVec;

use super::dead_code::is_pure;
use super::liveness::Liveness;
use crate::target::isa::{Behaviour, Format, Opcode};
use crate::target::mir::{Bank, PerBank, VirtualFunction, units};
use crate::target::mir::{Inst, Policy, Reg};
use crate::target::subtarget::Subtarget;

/// How many loads ahead are considered at each wait.
const LOOKAHEAD: usize = 32;
/// The most instructions that one load may pull up with it.
const MAX_CONE: usize = 48;
/// The furthest that a load moves, in instructions.
const MAX_DISTANCE: usize = 1024;
/// Up to this many VGPRs cost no occupancy on any chip.
const FREE_VGPRS: u32 = 24;
/// Leaves room for the gaps that tuples cause.
const MARGIN: u32 = 2;
/// The most scalar dwords that are pulled up at one wait.
const SCALAR_BATCH: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unissued,
    /// A load that was issued since the last wait.
    InFlight,
    Done,
}

/// What the scheduler knows of one instruction.
struct Item {
    /// The instructions that must come before it.
    needs: SmallVec<[u32; 4]>,
    /// The range of instructions that must move together with this one: those from a write of `scc`
    /// to its last read.
    group: (u32, u32),
    is_movable: bool,
    is_load: bool,
    state: State,
}

struct Scheduler<'a> {
    insts: &'a [Inst],
    items: Vec<Item>,
    /// By instruction: the VGPRs in use after it.
    pressure: Vec<u32>,
    budget: u32,
    order: Vec<u32>,
    in_flight: Vec<u32>,
}

fn is_load(inst: &Inst) -> bool {
    matches!(
        inst.opcode.behaviour(),
        Behaviour::Load { .. } | Behaviour::Pair { stores: false, .. }
    )
}

/// One bit for each kind of memory that an instruction may touch: global, LDS, scratch.
fn memories(inst: &Inst) -> u8 {
    match inst.opcode.format() {
        Format::Smem => 0,
        Format::Global | Format::Flat if inst.modifiers.policy.has(Policy::INVARIANT) => 0,
        Format::Global => 1,
        Format::Ds => 2,
        Format::Buffer | Format::Scratch => 4,
        _ => 7,
    }
}

pub(crate) fn schedule(code: &mut VirtualFunction, limit: u32, subtarget: &Subtarget) {
    let has_choice = |insts: &[Inst]| insts.iter().filter(|inst| is_load(inst)).nth(1).is_some();
    if code.function.blocks.iter().any(|block| has_choice(&block.insts)) {
        let liveness = Liveness::new(code, Bank::Vector, subtarget);
        let pressure = liveness.pressure();
        let peak = pressure.iter().copied().max().unwrap_or(0);
        let budget = peak.max(FREE_VGPRS - MARGIN).min(limit.saturating_sub(MARGIN));
        let mut writers = Writers::new(code);
        for (block, &start) in code
            .function
            .blocks
            .iter_mut()
            .zip(&liveness.starts)
            .filter(|(block, _)| has_choice(&block.insts))
        {
            let pressure = (0..block.insts.len())
                .map(|index| pressure[start as usize + 2 * index + 1])
                .collect();
            let items = writers.items(&block.insts);
            let order = Scheduler {
                insts: &block.insts,
                items,
                pressure,
                budget,
                order: Vec::new(),
                in_flight: Vec::new(),
            }
            .run();
            permute(&mut block.insts, order);
        }
    }
    for inst in code.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        inst.modifiers.policy.0 &= !Policy::INVARIANT.0;
    }
}

/// Puts the instruction that was at `order[place]` at each place.
fn permute(insts: &mut [Inst], mut order: Vec<u32>) {
    for first in 0..order.len() {
        let mut place = first;
        loop {
            let from = std::mem::replace(&mut order[place], place as u32) as usize;
            if from == first || from == place {
                break;
            }
            insts.swap(place, from);
            place = from;
        }
    }
}

/// Who writes each virtual register.
struct Writers {
    counts: PerBank<Vec<u8>>,
    /// The last writer so far, numbered through all blocks from 1.
    last: PerBank<Vec<u32>>,
    numbered: u32,
}

impl Writers {
    fn new(code: &VirtualFunction) -> Writers {
        let mut counts = PerBank::new(|bank| vec![0u8; code.unit_count(bank)]);
        for &def in
            code.function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.defs)
        {
            if let Some(bank) = Bank::of_virtual(def) {
                counts[bank][units(def)]
                    .iter_mut()
                    .for_each(|count| *count = count.saturating_add(1));
            }
        }
        Writers { last: PerBank::new(|bank| vec![0; code.unit_count(bank)]), counts, numbered: 0 }
    }

    /// Describes each instruction of a block. One may move only if it is the only writer of its
    /// results, and it moves only upwards. So it depends on nothing but the writers of what it
    /// reads.
    fn items(&mut self, insts: &[Inst]) -> Vec<Item> {
        let base = self.numbered + 1;
        self.numbered += insts.len() as u32;
        let mut items: Vec<Item> = Vec::with_capacity(insts.len());
        let (mut last_store, mut last_physical, mut last_scc) = ([None; 3], None, 0);
        for (index, inst) in (0..).zip(insts) {
            let mut item = Item {
                needs: SmallVec::new(),
                group: (index, index),
                is_movable: is_pure(inst),
                is_load: is_load(inst),
                state: State::Unissued,
            };
            for reg in inst.used_regs() {
                match Bank::of_virtual(reg) {
                    Some(bank) => item.needs.extend(
                        self.last[bank][units(reg)]
                            .iter()
                            .filter_map(|last| last.checked_sub(base)),
                    ),
                    None if reg == Reg::SCC => {
                        item.group.0 = items.get(last_scc).map_or(index, |writer| writer.group.0)
                    }
                    None => item.needs.extend(last_physical),
                }
            }
            let touched = (0..3).filter(|kind| memories(inst) >> kind & 1 == 1);
            if !item.is_movable
                && (inst.opcode.format().is_memory() || !inst.opcode.format().is_valu())
            {
                touched.for_each(|kind| last_store[kind] = Some(index));
            } else if item.is_load {
                item.needs.extend(touched.filter_map(|kind| last_store[kind]));
            }
            for &def in &inst.defs {
                match Bank::of_virtual(def) {
                    Some(bank) => {
                        item.is_movable &=
                            self.counts[bank][units(def)].iter().all(|&count| count == 1);
                        self.last[bank][units(def)].fill(base + index);
                    }
                    None if def == Reg::SCC => last_scc = index as usize,
                    None => (item.is_movable, last_physical) = (false, Some(index)),
                }
            }
            // The sums of a symbol's address must follow `s_getpc_b64` at once.
            if inst
                .uses
                .iter()
                .any(|operand| matches!(operand, crate::target::mir::Operand::Symbol { .. }))
            {
                item.group.0 = items.last().map_or(index, |previous| previous.group.0);
            }
            item.needs.dedup();
            items.push(item);
        }
        for index in (1..items.len()).rev() {
            if (items[index].group.0 as usize) < index {
                let (first, last) = items[index].group;
                items[index - 1].group = (first.min(items[index - 1].group.0), last);
            }
        }
        items
    }
}

impl Scheduler<'_> {
    fn run(mut self) -> Vec<u32> {
        let loads: Vec<usize> =
            (0..self.items.len()).filter(|&index| self.items[index].is_load).collect();
        let mut index = 0;
        while index < self.items.len() {
            let group = index..self.items[index].group.1 as usize + 1;
            if self.items[index].state == State::Unissued {
                if group.clone().any(|member| self.must_wait(member)) {
                    self.pull_up(
                        group.end,
                        &loads[loads.partition_point(|&load| load < group.end)..],
                        index,
                    );
                    self.in_flight
                        .drain(..)
                        .for_each(|load| self.items[load as usize].state = State::Done);
                }
                group.clone().for_each(|member| self.issue(member));
            }
            index = group.end;
        }
        self.order
    }

    /// Whether an instruction must wait for a load in flight. A copy between VGPRs is usually
    /// coalesced away, so it does not wait itself, and its users do.
    fn must_wait(&self, index: usize) -> bool {
        !self.is_renaming(index) && self.reads_load_in_flight(index)
    }

    fn reads_load_in_flight(&self, index: usize) -> bool {
        self.items[index]
            .needs
            .iter()
            .any(|&need| self.items[need as usize].state == State::InFlight)
    }

    fn is_renaming(&self, index: usize) -> bool {
        let inst = &self.insts[index];
        inst.opcode == Opcode::COPY
            && inst.uses[0].reg().is_some_and(|from| from.file == inst.defs[0].file)
    }

    fn issue(&mut self, index: usize) {
        let is_in_flight = self.items[index].is_load
            || (self.is_renaming(index) && self.reads_load_in_flight(index));
        self.items[index].state = if is_in_flight { State::InFlight } else { State::Done };
        self.in_flight.extend(is_in_flight.then_some(index as u32));
        self.order.push(index as u32);
    }

    /// Issues some of `loads` early. A load qualifies if it depends on no load in flight, and on no
    /// instruction between `now` and `after`.
    fn pull_up(&mut self, after: usize, loads: &[usize], now: usize) {
        let mut scalar_dwords = 0;
        let unissued: SmallVec<[usize; LOOKAHEAD]> = loads
            .iter()
            .copied()
            .take_while(|&load| load - now <= MAX_DISTANCE)
            .filter(|&load| self.items[load].state == State::Unissued)
            .take(LOOKAHEAD)
            .collect();
        for load in unissued {
            let Some(cone) =
                self.cone(load, after).filter(|_| self.items[load].state == State::Unissued)
            else {
                continue;
            };
            let loaded = self.insts[load].defs[0];
            let growth = if loaded.is_vector() { u32::from(loaded.count) } else { 0 };
            scalar_dwords += u32::from(loaded.count) - growth;
            let between = &mut self.pressure[now.saturating_sub(1)..load];
            if (growth == 0 && scalar_dwords > SCALAR_BATCH)
                || (growth > 0 && between.iter().any(|live| live + growth > self.budget))
            {
                continue;
            }
            between.iter_mut().for_each(|live| *live += growth);
            cone.into_iter().for_each(|member| self.issue(member));
        }
    }

    /// A load with all the instructions that it depends on and that are not issued yet, in order.
    /// There is none unless all of them can move.
    fn cone(&self, load: usize, after: usize) -> Option<SmallVec<[usize; 16]>> {
        let (mut cone, mut work) =
            (SmallVec::<[usize; 16]>::new(), SmallVec::<[usize; 16]>::from_slice(&[load]));
        while let Some(index) = work.pop() {
            let item = &self.items[index];
            match item.state {
                State::Done => continue,
                State::Unissued if cone.contains(&index) => continue,
                State::Unissued
                    if item.is_movable
                        && index >= after
                        && (index == load || !item.is_load)
                        && cone.len() < MAX_CONE =>
                {
                    cone.push(index)
                }
                _ => return None,
            }
            work.extend(item.needs.iter().map(|&need| need as usize));
            if item.group.1 - item.group.0 > MAX_CONE as u32 {
                return None;
            }
            work.extend(item.group.0 as usize..=item.group.1 as usize);
        }
        cone.sort_unstable();
        Some(cone)
    }
}
