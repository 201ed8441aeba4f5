//! Expands `memcpy`, `memmove` and `memset`. It takes a call to one of them, and gives loads and
//! stores in its place: a straight run for a short constant length, and otherwise a loop.

use crate::ir::{Access, Align, Kind, Module, Type, Types, Value, ValueId};
use crate::op::Flags;
use crate::op::condition::names::{Eq, Ult};
use crate::ops;
use crate::transform::Builder;

/// A known length up to this needs no loop.
const LONGEST_UNROLLED: u128 = 256;
/// The bytes that one round of the main loop moves.
const STRIDE: u128 = 16;
/// A copy holds this many bytes in registers at once, unless the two sides may overlap.
const BATCH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Copy,
    Move,
    Set,
}

#[derive(Clone, Copy)]
pub(super) struct Bulk {
    operation: Operation,
    target: ValueId,
    /// The address to read, or the byte to set.
    source: ValueId,
    length: ValueId,
    /// Of the target, then of the source.
    aligns: [Align; 2],
    volatile: Option<ValueId>,
}

impl Bulk {
    /// What a call to one of the three intrinsics asks for.
    pub(super) fn of(module: &Module, call: &Value) -> Option<Bulk> {
        let operation = match module.callee_name(call)?.strip_prefix("llvm.")?.split_once('.')? {
            (_, rest) if rest.starts_with("element") => return None,
            ("memcpy", _) => Operation::Copy,
            ("memmove", _) => Operation::Move,
            ("memset", _) => Operation::Set,
            _ => return None,
        };
        let [target, source, length, volatile] = call.operands[..] else { return None };
        let stated = |index| call.notes.as_ref()?.attributes.argument(index).number("align");
        let aligns = [0, 1].map(|index| stated(index).map_or(Align::ONE, Align::of));
        Some(Bulk { operation, target, source, length, aligns, volatile: Some(volatile) })
    }

    pub(super) fn copy(target: ValueId, source: ValueId, length: ValueId, align: Align) -> Bulk {
        Bulk {
            operation: Operation::Copy,
            target,
            source,
            length,
            aligns: [align; 2],
            volatile: None,
        }
    }

    /// Whether the operands have the types that the intrinsic is defined for.
    pub(super) fn is_well_typed(&self, builder: &Builder) -> bool {
        let [target, source, length] =
            [self.target, self.source, self.length].map(|id| builder[id].ty);
        let source_fits =
            if self.operation == Operation::Set { source == Type::I8 } else { source.is_pointer() };
        target.is_pointer()
            && source_fits
            && length.is_int()
            && length.scalar_bits() >= 8
            && [target, source, length].iter().all(|ty| ty.lanes().is_none())
    }

    pub(super) fn emit(&self, builder: &mut Builder, types: &Types) {
        let ty = builder[self.length].ty;
        let zero = builder.bits(ty, 0);
        let known = builder[self.length].bits();
        if let Some(length) = known.filter(|&length| length <= LONGEST_UNROLLED) {
            return self.straight(builder, zero, Align::of(0), length);
        }
        let whole = match known {
            Some(length) => builder.bits(ty, length & !(STRIDE - 1)),
            None => builder.binary_with(ops::and::OP, Flags::NONE, self.length, !(STRIDE - 1)),
        };
        let mut join = None;
        if self.operation == Operation::Move {
            let (forward, backward, done) =
                (builder.add_block(), builder.add_block(), builder.add_block());
            let is_below = self.target_is_below(builder, types);
            builder.branch(is_below, forward, backward);
            builder.block = backward;
            self.repeat(builder, self.length, whole, -1);
            self.repeat(builder, whole, zero, -(STRIDE as i128));
            builder.jump(done);
            builder.block = forward;
            join = Some(done);
        }
        self.repeat(builder, zero, whole, STRIDE as i128);
        match known {
            Some(length) => {
                self.straight(builder, whole, Align::of(STRIDE as u64), length % STRIDE)
            }
            None => self.repeat(builder, whole, self.length, 1),
        }
        if let Some(done) = join {
            builder.jump(done);
            builder.block = done;
        }
    }

    /// Pointers into different spaces are compared in the generic one.
    fn target_is_below(&self, builder: &mut Builder, types: &Types) -> ValueId {
        let sides = [self.target, self.source];
        let is_mixed = builder[self.target].ty != builder[self.source].ty;
        let [target, source] = sides.map(|mut side| {
            if is_mixed && builder[side].ty != Type::pointer(0) {
                side = builder.op(ops::addrspacecast::OP, Type::pointer(0), &[side]);
            }
            let bits = types.bits_of(builder[side].ty).min(128) as u32;
            builder.reinterpret(side, Type::int(bits))
        });
        builder.compare(Ult, target, source)
    }

    /// A loop over the offsets from `start` to `end`. Going down, it steps before it moves bytes.
    fn repeat(&self, builder: &mut Builder, start: ValueId, end: ValueId, step: i128) {
        let bounds = builder[start].bits().zip(builder[end].bits());
        if bounds.is_some_and(|(start, end)| start == end) {
            return;
        }
        let (before, round, after) = (builder.block, builder.add_block(), builder.add_block());
        if bounds.is_some() {
            builder.jump(round);
        } else {
            let is_empty = builder.compare(Eq, start, end);
            builder.branch(is_empty, after, round);
        }
        builder.block = round;
        let ty = builder[start].ty;
        let offset = builder.phi(ty, &[(before, start)]);
        let next = builder.binary_with(ops::add::OP, Flags::NONE, offset, step as u128);
        builder.add_incoming(offset, round, next);
        let bytes = step.unsigned_abs();
        self.straight(
            builder,
            if step < 0 { next } else { offset },
            Align::of(bytes as u64),
            bytes,
        );
        let is_done = builder.compare(Eq, next, end);
        builder.branch(is_done, after, round);
        builder.block = after;
    }

    /// Moves `length` bytes from `offset` on, which is a multiple of `align`.
    fn straight(&self, builder: &mut Builder, offset: ValueId, align: Align, length: u128) {
        let mut pieces = Vec::new();
        let mut at = 0;
        for size in [4, 2, 1] {
            while at + size <= length as u64 {
                pieces.push((at, Type::int(size as u32 * 8)));
                at += size;
            }
        }
        let volatile = self.volatile.is_some_and(|flag| builder[flag].bits() != Some(0));
        let offset = builder.resize(offset, Type::I64);
        let place = |builder: &mut Builder, side: usize, at: u64| {
            let start = builder.offset([self.target, self.source][side], offset, Flags::NUW);
            let bytes = builder.bits(Type::I64, at.into());
            let access = Access::new(self.aligns[side].min(align).at_offset(at));
            (
                builder.offset(start, bytes, Flags::INBOUNDS | Flags::NUW),
                Access { volatile, ..access },
            )
        };
        let batch = if self.operation == Operation::Move { usize::MAX } else { BATCH / 4 };
        for pieces in pieces.chunks(batch) {
            let read = |&(at, ty): &(u64, Type)| {
                if self.operation == Operation::Set {
                    return self.splat(builder, ty);
                }
                let (address, access) = place(builder, 1, at);
                builder.push(Value::new(Kind::Load(access), ty, &[address]))
            };
            let values: Vec<ValueId> = pieces.iter().map(read).collect();
            for (&(at, _), value) in pieces.iter().zip(values) {
                let (address, access) = place(builder, 0, at);
                builder.push(Value::new(Kind::Store(access), Type::VOID, &[value, address]));
            }
        }
    }

    fn splat(&self, builder: &mut Builder, ty: Type) -> ValueId {
        const ONES: u128 = 0x0101_0101;
        if let Some(byte) = builder[self.source].bits() {
            return builder.bits(ty, byte * ONES);
        }
        let byte = builder.resize(self.source, ty);
        builder.binary_with(ops::mul::OP, Flags::NUW, byte, ONES)
    }
}
