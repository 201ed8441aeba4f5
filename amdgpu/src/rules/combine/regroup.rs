//! Rules that regroup integer arithmetic, most of them exploratory. None changes the number of ops. They win by
//! making a part uniform, loop-invariant, constant or shared, or by lining ops up for one instruction.
//!
//! A value is *steadier* than another if it changes less: in fewer loops, or not from lane to lane.

use eggfold_engine::egraph::{Graph, Id};

use crate::rules::bank::SCALAR;
use crate::rules::prelude::*;

fn is_steadier(graph: &Graph, a: Id, b: Id) -> bool {
    let is_scalar = |class: Id| graph.facts(class).uniformity == SCALAR;
    let is_searched = graph.loop_depth(b) > 0 || graph.is_thorough();
    graph.loop_depth(a) < graph.loop_depth(b) || (is_searched && is_scalar(a) && !is_scalar(b))
}

/// Whether `a` changes in fewer loops than `b`, or is scalar where `b` is not. Outside loops there is
/// so little to gain that only `-O3` looks.
fn steadier(a: Matched, b: Matched) -> Bits {
    static FACT: Fact = Fact::hint("steadier", |graph, x| is_steadier(graph, x[0], x[1]).into());
    FACT.ask([a, b])
}

/// Whether the search has reached the sweeps of `-O3`.
fn is_thorough(root: Matched) -> Bits {
    static FACT: Fact = Fact::hint("is_thorough", |graph, _| graph.is_thorough().into());
    FACT.ask([root])
}

/// Whether the function has `x` as an instruction or a constant. A regrouping that also applied to its
/// own results would take quadratic time on a long chain.
fn is_written(x: Matched) -> Bits {
    static FACT: Fact = Fact::hint("is_written", |graph, x| (graph.uses(x[0]) > 0).into());
    FACT.ask([x])
}

/// Two uniform operands meet first, on the scalar unit. That pays often enough to be tried everywhere.
#[combine(alternative, when = !scalar(x) && scalar(a) && scalar(b) && one_use(inner), each(op = [add, mul, and, or, xor]))]
fn group_uniform_operands<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(inner @ op(x, a), b) if is_written(root) || (is_written(inner) && is_written(b)) => {
            op(x, op(a, b))
        }
    }
}

/// The row and the column of an element are scaled together.
#[combine(alternative, when = one_use(row) && one_use(column))]
fn scale_once(root: I64) -> I64 {
    match root {
        add(add(base, row @ shl(x, n @ Const)), column @ shl(y, n)) => add(base, shl(add(x, y), n)),
    }
}

/// Two steady operands meet first.
#[combine(equal, when = steadier(a, x) && steadier(b, x) && one_use(inner), each(op = [add, mul, and, or, xor]))]
fn group_steady_operands<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(inner @ op(x, a), b) => op(x, op(a, b)),
    }
}

/// The same where some are subtracted.
#[combine(equal, when = steadier(a, x) && steadier(b, x))]
fn group_steady_differences<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(add(x, a), b) | add(sub(x, b), a) | sub(a, sub(b, x)) => add(x, sub(a, b)),
        sub(sub(x, a), b) => sub(x, add(a, b)),
        sub(a, add(x, b)) | sub(sub(a, x), b) => sub(sub(a, b), x),
        add(sub(a, x), b) | sub(a, sub(x, b)) => sub(add(a, b), x),
    }
}

/// A steady operand moves outwards, where it may meet another or become part of an address.
#[combine(equal, when = steadier(a, x) && !steadier(y, x) && one_use(inner) && is_thorough(root), each(op = [add, xor]))]
fn lift_steady_operand<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(inner @ op(x, a), y) => op(op(x, y), a),
    }
}

/// An equality is tested on the part that changes.
#[combine(equal, when = p.is_equality() && steadier(a, x) && steadier(b, x))]
fn solve_for_unsteady<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(x @ T, a), b) => icmp(p, x, sub(b, a)),
        icmp(p @ Const, sub(x @ T, a), b) => icmp(p, x, add(b, a)),
    }
}

/// A scaled sum is the sum of its scaled parts, one of which is steady.
#[combine(explore, when = is_thorough(root) && steadier(a, x))]
fn scale_steady_part<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(add(x, a) | or(x, a, [Disjoint]), n @ Const) => add(shl(x, n), shl(a, n)),
        shl(sub(x, a), n @ Const) => sub(shl(x, n), shl(a, n)),
        shl(sub(a, x), n @ Const) => sub(shl(a, n), shl(x, n)),
    }
}

/// The same for a product. The part that changes may be the cheaper one to multiply, being scalar.
#[combine(explore, when = (steadier(a, x) || steadier(x, a)) && scalar(y) && never_undef(y) && !scalar(root))]
fn multiply_parts(root: I32) -> I32 {
    match root {
        mul(add(x, a) | or(x, a, [Disjoint]), y) => add(mul(x, y), mul(a, y)),
        mul(sub(x, a), y) => sub(mul(x, y), mul(a, y)),
    }
}

/// A sum that does not wrap is extended part by part.
#[combine(explore, when = is_thorough(root) && steadier(a, x))]
fn extend_steady_part(root: I64) -> I64 {
    match root {
        sext(add(x @ I32, a, [Nsw]) | or(x @ I32, a, [Disjoint])) => add(sext(x), sext(a)),
        sext(sub(x @ I32, a, [Nsw])) => sub(sext(x), sext(a)),
        zext(add(x @ I32, a, [Nuw]) | or(x @ I32, a, [Disjoint])) => add(zext(x), zext(a)),
    }
}

/// A constant factor moves to the steady side of a product.
#[combine(explore, when = steadier(a, x))]
fn scale_steady_factor<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(mul(x, a), n @ Const) | mul(shl(x, n @ Const), a) => mul(x, shl(a, n)),
    }
}

/// Any other grouping may suit the instructions with three operands better.
#[combine(equal, when = is_thorough(root) && !scalar(root) && one_use(inner), each(op = [add, or, xor]))]
fn regroup_for_fusion(root: I32) -> I32 {
    match root {
        op(inner @ op(x, y), z) => op(x, op(y, z)),
    }
}
