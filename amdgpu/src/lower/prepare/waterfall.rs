//! Builds a *waterfall*, for an instruction that needs in SGPRs what may differ between lanes. Each
//! round of that loop serves the lanes whose values are those of the first lane that is left.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::op_prelude::Eq;
use eggfold_engine::ops::and;
use eggfold_engine::transform::Builder;

use crate::target::ops::readfirstlane;

/// Emits the loop, and gives the result of the instruction that `serve` emits in it. That is given
/// the values of `keys` in this round, which are scalar.
pub(super) fn waterfall(
    builder: &mut Builder,
    keys: &[ValueId],
    serve: impl FnOnce(&mut Builder, &[ValueId]) -> ValueId,
) -> ValueId {
    let [round, served, latch, after] = [(); 4].map(|()| builder.add_block());
    // The first lane must be found equal to itself, or the loop would not end.
    let mut keys: Vec<ValueId> = keys.iter().map(|&key| builder.frozen(key)).collect();
    builder.jump(round);

    builder.block = round;
    let mut agrees = builder.bits(Type::I1, 1);
    for key in &mut keys {
        let own = *key;
        if builder[own].constant().is_none() {
            *key = builder.op(readfirstlane::OP, builder[own].ty, &[own]);
            let is_same = builder.compare(Eq, own, *key);
            agrees = builder.binary(and::OP, Flags::NONE, agrees, is_same);
        }
    }
    builder.branch(agrees, served, latch);

    builder.block = served;
    let mut result = serve(builder, &keys);
    builder.jump(latch);

    builder.block = latch;
    let ty = builder[result].ty;
    if ty != Type::VOID {
        let none = builder.undef(ty);
        result = builder.phi(ty, &[(round, none), (served, result)]);
    }
    builder.branch(agrees, after, round);
    builder.block = after;
    result
}
