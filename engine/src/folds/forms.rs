//! Shapes, hints and the predicate that the folds share.

pub(super) use crate::analysis::region::{BitTest, Region};
use crate::graph::{Graph, Id};
pub(super) use crate::prelude::*;

/// The result is IR, and not machine code.
#[predicate]
pub(crate) fn writes_ir(_generic: &()) -> bool {
    true
}

/// `a` and `b`, where `b` may be poison if `a` is false.
#[fragment]
pub(super) fn and_then(a: I1, b: I1) -> I1 {
    select(a, b, false)
}

/// `a` or `b`, where `b` may be poison if `a` is true.
#[fragment]
pub(super) fn or_else(a: I1, b: I1) -> I1 {
    select(a, true, b)
}

/// A conjunction in either form and either order. The result must not be poison for one side's sake.
#[fragment]
pub(super) fn both(a: I1, b: I1) -> I1 {
    either(and(a, b), either(and_then(a, b), and_then(b, a)))
}

/// A disjunction in either form and either order.
#[fragment]
pub(super) fn any(a: I1, b: I1) -> I1 {
    either(or(a, b), either(or_else(a, b), or_else(b, a)))
}

/// `then` where `a` equals `b`, and `otherwise` elsewhere.
#[fragment]
pub(super) fn if_equal<T: AnyType, U: AnyType>(a: U, b: U, then: T, otherwise: T) -> T {
    either(select(icmp(Eq, a, b), then, otherwise), select(icmp(Ne, a, b), otherwise, then))
}

/// `then` where `x` is negative, and `otherwise` elsewhere.
#[fragment]
pub(super) fn if_negative<T: AnyType, U: Int>(x: U, then: T, otherwise: T) -> T {
    either(select(icmp(Slt, x, 0), then, otherwise), select(icmp(Sgt, x, -1), otherwise, then))
}

/// The least signed value of the width of `x`.
pub(super) fn least(x: Matched<'_>) -> Bits {
    Bits::sign_mask(x.width())
}

fn absorbs_not(graph: &Graph, class: Id, depth: u32) -> bool {
    let node = graph.node(class);
    let (op, operands) = (node.op(), node.operands());
    let is_constant = |&id: &Id| graph.node(id).is_constant();
    let all = |ids: &[Id]| depth > 0 && ids.iter().all(|&id| absorbs_not(graph, id, depth - 1));
    let is_not = op == xor::OP && graph.bits(operands[1]).is_some_and(|c| c.equals(-1).is_true());
    node.is_constant()
        || is_not
        || graph.uses(class) <= 1
            && match op {
                _ if op == icmp::OP || op == fcmp::OP => true,
                _ if [add::OP, sub::OP, xor::OP].contains(&op) => operands.iter().any(is_constant),
                _ if op == select::OP => all(&operands[1..]),
                _ if op == ashr::OP || op == sext::OP => all(&operands[..1]),
                _ => {
                    [and::OP, or::OP, umin::OP, umax::OP, smin::OP, smax::OP].contains(&op)
                        && all(operands)
                }
            }
}

/// Whether the complement of `x` is likely to take no more instructions than `x`.
pub(super) fn inverts_freely(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::hint("inverts_freely", |graph, x| absorbs_not(graph, x[0], 2).into());
    FACT.ask([x])
}

fn absorbs_trunc(graph: &Graph, class: Id, depth: u32) -> bool {
    let node = graph.node(class);
    let op = node.op();
    let is_modular =
        [add::OP, sub::OP, mul::OP, and::OP, or::OP, xor::OP, shl::OP, lshr::OP, select::OP]
            .contains(&op);
    let is_above_cast = || node.operands().iter().any(|&id| absorbs_trunc(graph, id, depth - 1));
    [zext::OP, sext::OP, trunc::OP].contains(&op)
        || (depth > 0 && is_modular && graph.uses(class) <= 1 && is_above_cast())
}

/// Whether `x` is made from a cast, which a truncation would cancel or join.
pub(super) fn truncates_freely(x: Matched<'_>) -> Bits {
    static FACT: Fact =
        Fact::hint("truncates_freely", |graph, x| absorbs_trunc(graph, x[0], 3).into());
    FACT.ask([x])
}

/// Whether a sum of values in the ranges of `x` and `y` never wraps as unsigned.
pub(super) fn adds_unsigned(x: Matched<'_>, y: Matched<'_>) -> Bits {
    !greatest_unsigned(x).uadd_overflows(greatest_unsigned(y))
}

/// Whether it never wraps as signed.
pub(super) fn adds_signed(x: Matched<'_>, y: Matched<'_>) -> Bits {
    !greatest_signed(x).sadd_overflows(greatest_signed(y))
        & !least_signed(x).sadd_overflows(least_signed(y))
}
