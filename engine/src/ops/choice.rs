//! The ops that choose a value, and so can stop poison.

use crate::op_prelude::*;

/// `then` or `otherwise`. Poison in the other arm does not matter, unless the flag is `npo`.
#[op(instruction = select, flags = [Npo, FastMath], hides_poison)]
pub fn select<T: AnyType>(eval: &mut Eval, condition: I1, then: T, otherwise: T) -> T {
    let arms = [eval.is_poison(1), eval.is_poison(2)];
    eval.poison_if(eval.is_poison(0) | condition.select(arms[0], arms[1]));
    eval.promise(Npo, || arms[0] | arms[1]);
    condition.select(then, otherwise)
}

/// The operand, or one arbitrary value in place of poison or undef.
#[op(instruction = freeze, hides_poison)]
pub fn freeze<T: AnyType>(eval: &mut Eval, a: T) -> T {
    if eval.is_poison(0).is_literally(0) {
        return a;
    }
    let arbitrary = eval.choose(a.width());
    eval.is_poison(0).select(arbitrary, a)
}

/// `first` or `second`, by the edge along which a block with two predecessors was entered.
#[op(shape = LikeOperand(1), hides_poison)]
pub fn phi<T: AnyType>(eval: &mut Eval, edge: Edge, first: T, second: T) -> T {
    eval.poison_if(edge.select(eval.is_poison(2), eval.is_poison(1)));
    edge.select(second, first)
}
