//! Combines that reassociate an expression so that its uniform operands meet first. With `a` and
//! `b` uniform, `(x + a) + b` becomes `x + (a + b)`, whose inner sum runs on the scalar unit.

use crate::rules::prelude::*;

/// Whether `x` is an instruction of the input, and not the result of a rule. A regrouping that also
/// applied to its own results would take quadratic time on a long chain.
fn is_written(x: Matched) -> Bits {
    static FACT: Fact = Fact::hint("is_written", |graph, x| (graph.uses(x[0]) > 0).into());
    FACT.ask([x])
}

/// Two uniform operands can meet first.
#[legalize(when = !scalar(x) && scalar(y) && scalar(z) && one_use(inner), each(op = [add, mul, and, or, xor]))]
fn group_uniform_operands(root: I32) -> I32 {
    match root {
        op(inner @ op(x, y), z) if is_written(root) => op(x, op(y, z)),
    }
}

/// The same for addresses.
#[legalize(when = !scalar(x) && scalar(y) && scalar(z) && one_use(inner))]
fn group_uniform_addresses(root: I64) -> I64 {
    match root {
        add(inner @ add(x, y), z) if is_written(root) => add(x, add(y, z)),
    }
}
