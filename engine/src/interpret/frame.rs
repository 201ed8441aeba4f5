//! The state of one call of a function. A frame holds each value in each lane, and where each lane
//! is. It takes the edges that lanes follow, and decides which lanes run next.

use std::sync::Arc;

use smallvec::SmallVec;

use super::access::Operand;
use super::plan::{Plan, Schedule};
use super::target::Progress;
use super::{Cell, lanes_of};
use crate::ir::{BlockId, Body, Function, Kind, ValueId};

/// Lanes that wait for their turn to go on from one instruction.
pub(super) struct Waiting {
    turn: u32,
    block: BlockId,
    next: usize,
    lanes: u64,
}

impl Waiting {
    fn join(self, queue: &mut Vec<Waiting>) {
        let place = |it: &Waiting| (it.turn, it.block, it.next);
        match queue.iter_mut().find(|others| place(others) == place(&self)) {
            Some(others) => others.lanes |= self.lanes,
            None => queue.push(self),
        }
    }
}

/// One call of a function, by some of a wave's lanes.
pub(super) struct Frame<'a> {
    pub(super) function: &'a Function,
    pub(super) body: &'a Body,
    pub(super) plan: Arc<Plan>,
    pub(super) lanes: usize,
    pub(super) cells: Vec<Cell>,
    pub(super) block: BlockId,
    /// The index in the block of the next instruction.
    pub(super) next: usize,
    pub(super) active: u64,
    pub(super) waiting: Vec<Waiting>,
    /// The lanes that have reached a barrier.
    pub(super) parked: Vec<Waiting>,
    /// The active lanes that have made the current call already, to some other function.
    pub(super) called: u64,
    /// By lane: its slots, oldest first. The lanes at the end that have none are left out.
    pub(super) stack_slots: Vec<Vec<Cell>>,
}

impl Frame<'_> {
    #[inline]
    pub(super) fn get(&self, id: ValueId, lane: usize) -> &[Cell] {
        let slot = self.plan.slots[id.index()];
        let (start, count) = (slot.start as usize, slot.count as usize);
        match slot.is_constant {
            true => &self.plan.constants[start..][..count],
            false => &self.cells[start * self.lanes + lane * count..][..count],
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: ValueId, lane: usize) -> &mut [Cell] {
        let slot = self.plan.slots[id.index()];
        let (start, count) = (slot.start as usize, slot.count as usize);
        &mut self.cells[start * self.lanes + lane * count..][..count]
    }

    #[inline]
    pub(super) fn operands(&self, ids: &[ValueId], lane: usize) -> SmallVec<[Operand<'_>; 4]> {
        ids.iter().map(|&id| Operand { ty: self.body[id].ty, cells: self.get(id, lane) }).collect()
    }

    pub(super) fn push_slot(&mut self, lane: usize, slot: Cell) {
        self.stack_slots.resize_with(self.stack_slots.len().max(lane + 1), Vec::new);
        self.stack_slots[lane].push(slot);
    }

    pub(super) fn current(&self) -> ValueId {
        self.body[self.block].instructions[self.next]
    }

    /// Gives each lane of a mask its part of `cells`, and returns the rest.
    pub(super) fn scatter<'c>(
        &mut self,
        id: ValueId,
        lanes: u64,
        mut cells: &'c [Cell],
    ) -> &'c [Cell] {
        for lane in lanes_of(lanes) {
            let own = self.get_mut(id, lane);
            let part;
            (part, cells) = cells.split_at(own.len());
            own.copy_from_slice(part);
        }
        cells
    }

    /// Takes some lanes along an edge. The phis there all read before any of them is written.
    pub(super) fn take_edge(&mut self, lanes: u64, to: BlockId, scratch: &mut Vec<Cell>) {
        let body = self.body;
        let phis = body[to].instructions.iter().map_while(|&id| match &body[id].kind {
            Kind::Phi(blocks) => Some((id, blocks)),
            _ => None,
        });
        scratch.clear();
        for (id, blocks) in phis.clone() {
            let entry = blocks.iter().position(|&from| from == self.block).unwrap_or(0);
            lanes_of(lanes)
                .for_each(|lane| scratch.extend(self.get(body[id].operands[entry], lane)));
        }
        phis.fold(&scratch[..], |rest, (id, _)| self.scatter(id, lanes, rest));
        let turn = self.schedule().map_or(0, |schedule| schedule.turn(self.block, to));
        Waiting { turn, block: to, next: 0, lanes }.join(&mut self.waiting);
    }

    fn schedule(&self) -> Option<&Schedule> {
        (self.lanes > 1).then(|| self.plan.schedule.get_or_init(|| Schedule::new(self.body)))
    }

    /// Stops the active lanes at a barrier. The wave waits only once its other lanes have
    /// reached one too, or have returned.
    pub(super) fn park(&mut self) -> Progress {
        let turn = self.schedule().map_or(0, |schedule| schedule.turn(Body::ENTRY, self.block));
        let (block, next, lanes) = (self.block, self.next, self.active);
        Waiting { turn, block, next, lanes }.join(&mut self.parked);
        self.resume().unwrap_or(Progress::Barrier)
    }

    /// Goes on with the lanes whose turn it is, if any are left, and says if a barrier holds them.
    pub(super) fn resume(&mut self) -> Option<Progress> {
        let mut progress = Progress::Done;
        if self.waiting.is_empty() {
            std::mem::swap(&mut self.waiting, &mut self.parked);
            progress = Progress::Barrier;
        }
        let order = |&index: &usize| (self.waiting[index].turn, self.waiting[index].next);
        let earliest = (0..self.waiting.len()).min_by_key(order)?;
        let Waiting { block, next, lanes, .. } = self.waiting.swap_remove(earliest);
        (self.block, self.next, self.active) = (block, next, lanes);
        Some(progress)
    }
}
