//! Lets a 64-bit division take the 32-bit way when its operands turn out to be small, as sizes and
//! indices nearly always do. It takes a scalarized body, and puts a test before each such division.

use std::convert::Infallible;

use eggfold_engine::ir::{Body, Type, Value, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::op_prelude::Eq;
use eggfold_engine::ops::{and, lshr, or, sdiv, sext, srem, udiv, urem, zext};
use eggfold_engine::transform::{Builder, expand_each};
use rustc_hash::FxHashMap;

pub(super) fn expand(body: &mut Body) {
    if !body.values.iter().any(|value| short_op(body, value).is_some()) {
        return;
    }
    // A quotient and a remainder of the same operands share their work, and so their test.
    let mut recent = FxHashMap::<(Op, ValueId, ValueId), (usize, ValueId)>::default();
    let mut straight = (0, Body::ENTRY);
    let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
        let value = &builder[id];
        let (Some(op), Some(_)) = (value.op(), short_op(builder, value)) else { return Ok(None) };
        let (x, y) = (value.operands[0], value.operands[1]);
        straight.0 += usize::from(straight.1 != builder.block);
        if recent.get(&(op, x, y)).is_none_or(|known| known.0 != straight.0) {
            let is_signed = op == sdiv::OP || op == srem::OP;
            let ops = if is_signed { [sdiv::OP, srem::OP] } else { [udiv::OP, urem::OP] };
            let (first_new, position) = (builder.values.len(), value.position);
            let results = divide(builder, ops, x, y);
            builder.values[first_new..].iter_mut().for_each(|new| new.position = position);
            recent.extend(
                ops.into_iter().zip(results).map(|(op, it)| ((op, x, y), (straight.0, it))),
            );
        }
        straight.1 = builder.block;
        Ok(Some(recent[&(op, x, y)].1))
    });
}

/// The op on dwords that can stand in for an instruction, unless it plainly always can.
fn short_op(body: &Body, value: &Value) -> Option<Op> {
    let op = value.op().filter(|_| value.ty == Type::I64)?;
    let pairs =
        [(udiv::OP, udiv::OP), (sdiv::OP, udiv::OP), (urem::OP, urem::OP), (srem::OP, urem::OP)];
    let (_, short) = pairs.into_iter().find(|pair| pair.0 == op)?;
    let is_small = |&id: &ValueId| {
        let value = &body[id];
        let last = value.operands.last().and_then(|&last| body[last].bits());
        match value.op() {
            Some(inner) if inner == zext::OP => body[value.operands[0]].ty.scalar_bits() <= 32,
            Some(inner) if inner == sext::OP => op != short,
            Some(inner) if inner == and::OP => last.is_some_and(|mask| mask >> 32 == 0),
            Some(inner) if inner == lshr::OP => last.is_some_and(|amount| amount >= 32),
            _ => value.bits().is_some_and(|bits| bits >> 32 == 0),
        }
    };
    let is_large = |&id: &ValueId| body[id].constant().is_some() && !is_small(&id);
    let [x, y] = [0, 1].map(|index| &value.operands[index]);
    (body[*y].constant().is_none()
        && !is_large(x)
        && !(is_small(x) && (is_small(y) || op == short)))
        .then_some(short)
}

/// The quotient and the remainder. The one that nothing uses is removed later.
fn divide(builder: &mut Builder, ops: [Op; 2], x: ValueId, y: ValueId) -> [ValueId; 2] {
    // A poison dividend gives poison, but a branch on it would be undefined.
    let frozen = builder.frozen(x);
    let both = builder.binary(or::OP, Flags::NONE, frozen, y);
    let high = builder.field(both, 32, 32);
    let is_short = builder.compare_with(Eq, high, 0);
    let [short, long, join] = [(); 3].map(|()| builder.add_block());
    builder.branch(is_short, short, long);
    builder.block = short;
    let [a, b] = [x, y].map(|it| builder.resize(it, Type::I32));
    let quick = [udiv::OP, urem::OP].map(|op| {
        let result = builder.binary(op, Flags::NONE, a, b);
        builder.resize(result, Type::I64)
    });
    builder.jump(join);
    builder.block = long;
    let slow = ops.map(|op| builder.binary(op, Flags::NONE, x, y));
    builder.jump(join);
    builder.block = join;
    [0, 1].map(|index| builder.phi(Type::I64, &[(short, quick[index]), (long, slow[index])]))
}
