//! Writes the copies of a loop's body. It takes a counted loop and a number of copies, and puts them
//! in the loop's place. It folds what the counter's values make constant, and goes on in the same
//! block wherever control only falls through.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::counted::Counted;
use crate::ir::{BlockId, Kind, Type, Unrolling, Value, ValueId};
use crate::op::condition::names::Ne;
use crate::op::{Effect, FirstChoice, Flags, Scalar};
use crate::ops;
use crate::semantics::{Bits, FloatMode};
use crate::transform::edit::{phis, redirect, terminator};
use crate::transform::{Builder, Substitution};

pub(super) struct Copier<'a> {
    builder: Builder<'a>,
    /// What stands for each value of the loop in the latest copy.
    values: FxHashMap<ValueId, ValueId>,
}

/// An edge into a block of the loop whose copy is still to come.
struct Edge {
    from: BlockId,
    copy: BlockId,
}

impl<'a> Copier<'a> {
    pub(super) fn new(builder: Builder<'a>) -> Copier<'a> {
        Copier { builder, values: FxHashMap::default() }
    }

    /// Adds to `substitution` what the code after the loop is to use.
    pub(super) fn unroll(
        &mut self,
        counted: &Counted,
        copies: u64,
        substitution: &mut Substitution,
    ) {
        let Counted { entry, exit, exiting, trips, .. } = *counted;
        let (header, latch) = (counted.blocks[0], counted.blocks[counted.blocks.len() - 1]);
        self.values = FxHashMap::default();
        if terminator(&self.builder, entry)
            .is_some_and(|id| matches!(self.builder[id].kind, Kind::Jump(_)))
        {
            self.builder[entry].instructions.pop();
            self.builder.block = entry;
        } else {
            let start = self.builder.add_block();
            redirect(&mut self.builder, entry, header, start);
            self.builder.block = start;
        }
        let (mut from, mut left) = (entry, trips);
        if trips >= 2 * copies {
            self.repeat(counted, copies);
            (from, left) = (latch, trips % copies);
        }
        for trip in trips - left..trips + u64::from(!counted.tests_last()) {
            self.enter(header, std::mem::replace(&mut from, latch));
            let counter = self
                .builder
                .bits(self.builder[counted.counter.phi].ty, counted.counter.after(trip) as u128);
            self.values.insert(counted.counter.phi, counter);
            self.trip(counted, trip == trips, None);
        }
        let end = self.builder.block;
        self.builder.jump(exit);
        for phi in phis(&self.builder, exit) {
            if let Kind::Phi(sources) = &mut self.builder[phi].kind {
                sources.iter_mut().filter(|it| **it == exiting).for_each(|it| *it = end);
            }
        }
        for &block in &counted.blocks {
            for id in std::mem::take(&mut self.builder[block].instructions) {
                self.values.get(&id).inspect(|&&copy| substitution.replace(id, copy));
            }
        }
    }

    /// Writes a loop of so many copies, which runs as often as they fit into the trips.
    fn repeat(&mut self, counted: &Counted, copies: u64) {
        let (header, latch) = (counted.blocks[0], counted.blocks[counted.blocks.len() - 1]);
        let (before, start, counter) =
            (self.builder.block, self.builder.add_block(), counted.counter);
        self.builder.jump(start);
        self.builder.block = start;
        let mut carried = Vec::new();
        for phi in phis(&self.builder, header) {
            let (ty, first) = (self.builder[phi].ty, self.incoming(phi, counted.entry));
            let copy = self.builder.phi(ty, &[(before, first)]);
            self.values.insert(phi, copy);
            carried.push((phi, copy));
        }
        let (base, done) = (self.values[&counter.phi], counted.trips - counted.trips % copies);
        let ends = [counter.first, counter.after(done - copies)];
        let (least, most) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        if least >= 0 {
            self.builder[base].set_range(least as u128, most as u128 + 1);
        }
        // The steps of all the copies together may not fit in the counter's type.
        let fits = (counter.step * i128::from(copies)).abs()
            >> (self.builder[base].ty.scalar_bits() - 1)
            == 0;
        let flags = match () {
            _ if !fits => Flags::NONE,
            _ if least >= 0 && counter.step > 0 => Flags::NSW | Flags::NUW,
            _ => Flags::NSW,
        };
        for copy in 1..=copies {
            if copy > 1 {
                self.enter(header, latch);
            }
            let steps = (counter.step * i128::from(copy)) as u128;
            let next = self.builder.binary_with(ops::add::OP, flags, base, steps);
            self.trip(counted, false, Some(next));
        }
        let (end, after) = (self.builder.block, self.builder.add_block());
        for (phi, copy) in carried {
            let next = self.incoming(phi, latch);
            self.builder.add_incoming(copy, end, next);
        }
        let goes_on =
            self.builder.compare_with(Ne, self.values[&counter.next], counter.after(done) as u128);
        let mut branch = Value::new(Kind::Branch([start, after]), Type::VOID, &[goes_on]);
        branch.notes_mut().unrolling = Some(Unrolling::Never);
        self.builder.push(branch);
        self.builder.block = after;
    }

    fn value(&self, id: ValueId) -> ValueId {
        *self.values.get(&id).unwrap_or(&id)
    }

    /// The copy of what a phi takes from a block.
    fn incoming(&self, phi: ValueId, from: BlockId) -> ValueId {
        let value = &self.builder[phi];
        let Kind::Phi(sources) = &value.kind else { return phi };
        sources.iter().position(|&it| it == from).map_or(phi, |at| self.value(value.operands[at]))
    }

    /// Gives the phis of a block their values from one predecessor, all at once.
    fn enter(&mut self, block: BlockId, from: BlockId) {
        let phis = phis(&self.builder, block);
        let values: SmallVec<[ValueId; 8]> =
            phis.iter().map(|&phi| self.incoming(phi, from)).collect();
        self.values.extend(phis.into_iter().zip(values));
    }

    /// Copies the loop once, up to its latch or for the last time up to its test. The block where
    /// that ends is left without a terminator. `next` stands for the counter's sum.
    fn trip(&mut self, counted: &Counted, is_last: bool, next: Option<ValueId>) {
        let stop = if is_last { counted.exiting } else { counted.blocks[counted.blocks.len() - 1] };
        let mut edges = FxHashMap::<BlockId, SmallVec<[Edge; 2]>>::default();
        for &block in &counted.blocks {
            if block != counted.blocks[0] {
                let Some(edges) = edges.remove(&block) else { continue };
                self.join(block, &edges);
            }
            let count = self.builder[block].instructions.len();
            for index in 0..count - 1 {
                let id = self.builder[block].instructions[index];
                let copy = match (&self.builder[id].kind, next) {
                    (Kind::Phi(_) | Kind::Debug(_), _) => continue,
                    (_, Some(next)) if id == counted.counter.next => next,
                    _ => self.instruction(id),
                };
                self.values.insert(id, copy);
            }
            if block == stop {
                return;
            }
            let mut end = self.copy_of(self.builder[block].instructions[count - 1]);
            let taken =
                match (&end.kind, end.operands.first().and_then(|&it| self.builder[it].bits())) {
                    (Kind::Branch(targets), _) if block == counted.exiting => {
                        Some(targets[usize::from(targets[0] == counted.exit)])
                    }
                    (Kind::Branch(targets), Some(truth)) => Some(targets[usize::from(truth == 0)]),
                    _ => None,
                };
            if let Some(target) = taken {
                end = Value::new(Kind::Jump(target), Type::VOID, &[]);
            }
            for &target in end.successors() {
                edges
                    .entry(target)
                    .or_default()
                    .push(Edge { from: block, copy: self.builder.block });
            }
            self.builder.push(end);
        }
    }

    /// Starts the copy of a block. Its predecessors' copies still name the block itself.
    fn join(&mut self, block: BlockId, edges: &[Edge]) {
        if let [only] = edges
            && self.builder.successors(only.copy).len() == 1
        {
            self.builder[only.copy].instructions.pop();
            self.builder.block = only.copy;
            return self.enter(block, only.from);
        }
        let copy = self.builder.add_block();
        edges.iter().for_each(|edge| redirect(&mut self.builder, edge.copy, block, copy));
        self.builder.block = copy;
        for phi in phis(&self.builder, block) {
            let incoming: Vec<_> =
                edges.iter().map(|edge| (edge.copy, self.incoming(phi, edge.from))).collect();
            let ty = self.builder[phi].ty;
            let copy = self.builder.phi(ty, &incoming);
            self.values.insert(phi, copy);
        }
    }

    fn copy_of(&self, id: ValueId) -> Value {
        let mut copy = self.builder[id].clone();
        copy.operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
        copy
    }

    fn instruction(&mut self, id: ValueId) -> ValueId {
        let copy = self.copy_of(id);
        match self.folded(&copy) {
            Some(bits) => self.builder.bits(copy.ty, bits),
            None => self.builder.push(copy),
        }
    }

    /// The value of an op on integer constants.
    fn folded(&self, value: &Value) -> Option<u128> {
        let is_whole =
            |ty: Type| ty.lanes().is_none() && (ty.is_int() || ty == Type::INT_CONDITION);
        let op = value.op().filter(|op| {
            matches!(op.effect(), Effect::Pure | Effect::Traps) && is_whole(value.ty)
        })?;
        let scalar = |&id: &ValueId| {
            let (ty, bits) = (self.builder[id].ty, self.builder[id].bits()?);
            is_whole(ty).then(|| Scalar::new(ty, Bits::new(ty.scalar_bits(), bits)))
        };
        let operands: SmallVec<[Scalar; 4]> =
            value.operands.iter().map(scalar).collect::<Option<_>>()?;
        let outcome =
            op.evaluate(&operands, value.ty, Flags::NONE, FloatMode::default(), &mut FirstChoice)?;
        outcome.value.bits.known().filter(|_| !outcome.undefined.is_true())
    }
}
