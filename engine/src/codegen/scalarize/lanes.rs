//! Scalarizes ops. It takes an op and the scalars of its operands, and gives the scalars of its
//! result. A lanewise op is repeated for each lane, and one that only moves lanes mostly needs no
//! instruction.

use smallvec::smallvec;

use super::{Outcome, Parts, Scalarizer};
use crate::ir::{Constant, Kind, Operands, Type, Value, ValueId};
use crate::op::condition::names::Eq;
use crate::op::{Effect, Flags, Op, Shape};
use crate::ops;

impl Scalarizer<'_> {
    pub(super) fn op(&mut self, op: Op, value: &Value) -> Outcome<Parts> {
        let flags = value.flags | (accuracy(value) & op.flags());
        if op.shape() == Shape::Lanewise && value.ty.lanes().is_none() && !value.ty.is_compound() {
            let mut copy = Value::new(Kind::Op(op), value.ty, &[]).with_flags(flags);
            for &operand in &value.operands {
                copy.operands.push(self.scalar(operand)?);
            }
            return Ok(smallvec![self.emit(copy)]);
        }
        if let Some(step) = op.reduction_step() {
            return self.reduce(step, value);
        }
        let moves_lanes = [ops::extractelement::OP, ops::reshape::OP].contains(&op);
        if matches!(op.shape(), Shape::Scalar | Shape::Whole) && !moves_lanes {
            return self.keep_whole(value);
        }
        let operands = self.all_parts(&value.operands)?;
        let bits = value.ty.scalar_bits() * value.ty.lanes().unwrap_or(1);
        if op.effect() == Effect::Convergent
            && value.ty.scalar_bits() == 16
            && bits.is_multiple_of(32)
        {
            return self.apply_to_words(op, value.ty, operands.to_vec());
        }
        self.apply(op, value.ty, flags, &operands)
    }

    /// Folds `step` over the lanes of all of an instruction's operands, in order.
    pub(super) fn reduce(&mut self, step: Op, value: &Value) -> Outcome<Parts> {
        let lanes = self.all_parts(&value.operands)?.concat().into_iter();
        let apply =
            |a, b| self.emit(Value::new(Kind::Op(step), value.ty, &[a, b]).with_flags(value.flags));
        Ok(lanes.reduce(apply).into_iter().collect())
    }

    /// An op that only moves its data between work-items moves two narrow lanes at once.
    fn apply_to_words(&mut self, op: Op, ty: Type, mut operands: Vec<Parts>) -> Outcome<Parts> {
        let words = Type::I32.with_lanes(ty.lanes().map(|lanes| lanes / 2));
        for parts in operands.iter_mut().filter(|parts| parts.len() > 1) {
            *parts = self.frozen_as(parts, words)?;
        }
        let moved = self.apply(op, words, Flags::NONE, &operands)?;
        self.reshape(&moved, ty)
    }

    /// The bits of some lanes as another type, with poison in one kept from the others.
    pub(super) fn frozen_as(&mut self, lanes: &[ValueId], ty: Type) -> Outcome<Parts> {
        let frozen: Parts = lanes.iter().map(|&lane| self.builder.frozen(lane)).collect();
        self.reshape(&frozen, ty)
    }

    pub(super) fn apply(
        &mut self,
        op: Op,
        ty: Type,
        flags: Flags,
        operands: &[Parts],
    ) -> Outcome<Parts> {
        let leaves = self.leaves(ty)?;
        Ok(match operands {
            [vector, index] if op == ops::extractelement::OP => {
                smallvec![self.extract(vector, index[0])?]
            }
            [vector, element, index] if op == ops::insertelement::OP => {
                self.insert(vector.clone(), element[0], index[0])?
            }
            [a, b, mask] if op == ops::shufflevector::OP => self.shuffle(a, b, mask),
            [source] if op == ops::reshape::OP => self.reshape(source, ty)?,
            _ => {
                let ops = op.results().unwrap_or_else(|| smallvec![op]);
                let lanes = leaves.len() / ops.len();
                let lane = |(index, leaf): (usize, &super::Leaf)| {
                    let op = ops[index / lanes];
                    let pick = |parts: &Parts| *parts.get(index % lanes).unwrap_or(&parts[0]);
                    let operands: Operands = operands.iter().map(pick).collect();
                    if op == ops::select::OP && operands[1] == operands[2] {
                        return operands[1];
                    }
                    self.emit(
                        Value::new(Kind::Op(op), leaf.ty, &operands).with_flags(flags & op.flags()),
                    )
                };
                leaves.iter().enumerate().map(lane).collect()
            }
        })
    }

    /// How many of `lanes` an index of this type can name.
    fn reach(&self, index: ValueId, lanes: usize) -> usize {
        lanes.min(1 << self.builder[index].ty.scalar_bits().min(16))
    }

    /// If a vector's narrow lanes fill an integer of 32 or 64 bits, gives that integer and the bit
    /// position of the lane at `index`.
    fn as_integer(&mut self, vector: &[ValueId], index: ValueId) -> Option<(ValueId, ValueId)> {
        let width = self.builder[vector[0]].ty.scalar_bits();
        let bits = u32::try_from(vector.len()).ok()?.checked_mul(width)?;
        let ty = Type::int(Some(bits).filter(|bits| matches!((width, bits), (8 | 16, 32 | 64)))?);
        let (whole, index) = (self.frozen_as(vector, ty).ok()?[0], self.builder.resize(index, ty));
        Some((
            whole,
            self.builder.binary_with(ops::shl::OP, Flags::NONE, index, width.ilog2().into()),
        ))
    }

    fn extract(&mut self, vector: &[ValueId], index: ValueId) -> Outcome<ValueId> {
        if let Some(lane) = self.builder[index].bits() {
            return Ok(self.lane_or_poison(vector, Some(lane)));
        }
        if let Some((whole, place)) = self.as_integer(vector, index) {
            let shifted = self.builder.binary(ops::lshr::OP, Flags::NONE, whole, place);
            return Ok(self.reshape(&[shifted], self.builder[vector[0]].ty)?[0]);
        }
        Ok((1..self.reach(index, vector.len())).fold(vector[0], |chosen, lane| {
            let is_meant = self.builder.compare_with(Eq, index, lane as u128);
            self.builder.select(is_meant, vector[lane], chosen)
        }))
    }

    fn insert(&mut self, mut vector: Parts, element: ValueId, index: ValueId) -> Outcome<Parts> {
        if let Some(lane) = self.builder[index].bits() {
            if let Some(slot) = usize::try_from(lane).ok().and_then(|lane| vector.get_mut(lane)) {
                *slot = element;
            }
            return Ok(vector);
        }
        if let Some((whole, place)) = self.as_integer(&vector, index) {
            let (ty, lane) = (self.builder[whole].ty, self.builder[element].ty);
            // The new lane is defined even if all the old ones are poison.
            let whole = self.builder.frozen(whole);
            let everywhere = self.frozen_as(&vec![element; vector.len()], ty)?[0];
            let ones = self.builder.bits(ty, (1 << lane.scalar_bits()) - 1);
            let mut binary = |op: Op, a, b| self.builder.binary(op, Flags::NONE, a, b);
            let (mask, differences) =
                (binary(ops::shl::OP, ones, place), binary(ops::xor::OP, everywhere, whole));
            let changes = binary(ops::and::OP, differences, mask);
            let changed = binary(ops::xor::OP, changes, whole);
            return self.reshape(&[changed], lane.with_lanes(Some(vector.len() as u32)));
        }
        for lane in 0..self.reach(index, vector.len()) {
            let is_meant = self.builder.compare_with(Eq, index, lane as u128);
            vector[lane] = self.builder.select(is_meant, element, vector[lane]);
        }
        Ok(vector)
    }

    fn shuffle(&mut self, a: &[ValueId], b: &[ValueId], mask: &[ValueId]) -> Parts {
        let both: smallvec::SmallVec<[ValueId; 16]> = a.iter().chain(b).copied().collect();
        mask.iter().map(|&pick| self.lane_or_poison(&both, self.builder[pick].bits())).collect()
    }

    fn lane_or_poison(&mut self, vector: &[ValueId], lane: Option<u128>) -> ValueId {
        let found = lane.and_then(|lane| vector.get(usize::try_from(lane).ok()?));
        let ty = self.builder[vector[0]].ty;
        found.copied().unwrap_or_else(|| self.builder.add_constant(ty, Constant::Poison))
    }

    /// The same bits, cut into the lanes of `ty`.
    pub(super) fn reshape(&mut self, source: &[ValueId], ty: Type) -> Outcome<Parts> {
        let (from, to) = (self.builder[source[0]].ty, ty.element());
        if from == to {
            return Ok(Parts::from_slice(source));
        }
        if [from, to].iter().any(|ty| !ty.is_int() && !ty.is_float()) {
            return Err(self.refuse("a `bitcast` between these types"));
        }
        let (from_bits, to_bits) = (from.scalar_bits(), to.scalar_bits());
        let words: Parts = source
            .iter()
            .map(|&lane| self.builder.reinterpret(lane, Type::int(from_bits)))
            .collect();
        let lane = |lane: u32| {
            let (start, end) = (lane * to_bits, (lane + 1) * to_bits);
            let field = |word: u32| {
                let low = start.max(word * from_bits);
                let width = end.min((word + 1) * from_bits) - low;
                (
                    self.builder.field(words[word as usize], low - word * from_bits, width),
                    low - start,
                )
            };
            let fields: smallvec::SmallVec<[_; 4]> =
                (start / from_bits..end.div_ceil(from_bits)).map(field).collect();
            let packed = self.builder.pack(Type::int(to_bits), &fields);
            self.builder.reinterpret(packed, to)
        };
        Ok((0..ty.lanes().unwrap_or(1)).map(lane).collect())
    }
}

fn accuracy(value: &Value) -> Flags {
    match value.fpmath() {
        Some(2.5..) => Flags::FPMATH1 | Flags::FPMATH2,
        Some(1.0..) => Flags::FPMATH1,
        _ => Flags::NONE,
    }
}
