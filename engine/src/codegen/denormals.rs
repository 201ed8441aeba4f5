//! Spells out the `positive-zero` denormal mode, for hardware that can only flush to a signed zero.
//!
//! It takes a body of scalar ops, and gives one that means the same where those denormals are kept.

use crate::graph::float_class::DENORMAL;
use crate::ir::{BlockId, Body, Kind, Type, Value, ValueId};
use crate::ops;
use crate::semantics::{Denormal, FloatMode};
use crate::transform::Builder;

/// Replaces each denormal operand or result of arithmetic by +0, where `mode` says so.
pub fn flush_to_positive_zero(body: &mut Body, mode: FloatMode) {
    if !mode.has(Denormal::PositiveZero) {
        return;
    }
    let denormals = |ty: Type| ty.is_float().then(|| mode.denormals(ty.scalar_bits()));
    let mut builder = Builder::new(body);
    for block in (0..builder.blocks.len()).map(BlockId::new) {
        for id in builder.restart(block) {
            if builder[id].op().is_some_and(|op| op.is_arithmetic()) {
                for (index, operand) in builder[id].operands.clone().into_iter().enumerate() {
                    if denormals(builder[operand].ty)
                        .is_some_and(|it| it.inputs == Denormal::PositiveZero)
                    {
                        let flushed = flushed(&mut builder, operand);
                        builder[id].operands[index] = builder.push(flushed);
                    }
                }
                if denormals(builder[id].ty).is_some_and(|it| it.outputs == Denormal::PositiveZero)
                {
                    let exact = builder.push(builder[id].clone());
                    builder[id] = flushed(&mut builder, exact).located_at(&builder[exact]);
                }
            }
            builder.place(id);
        }
    }
}

/// A `select` that gives +0 if `float` is denormal, and otherwise `float`. Its condition is added
/// to the block, and the caller places the `select` itself.
fn flushed(builder: &mut Builder, float: ValueId) -> Value {
    let (ty, classes) = (builder[float].ty, builder.word(DENORMAL.into()));
    let is_denormal = builder.op(ops::is_fpclass::OP, Type::I1, &[float, classes]);
    let zero = builder.bits(ty, 0);
    Value::new(Kind::Op(ops::select::OP), ty, &[is_denormal, zero, float])
}
