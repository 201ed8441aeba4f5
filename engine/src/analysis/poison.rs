//! Which values are never poison or undef, and whose poison implies whose.

use crate::graph::{Applied, Facts, Graph, Id, Node};
use crate::op::{Effect, Flags, Op, Shape};
use crate::op_prelude::*;
use crate::ops::*;

/// The flags that make no poison from operands that are not.
const HARMLESS: Flags = Flags::INEXACT.union(Flags::NSZ).union(Flags::NPO);

/// For an op that makes poison only through its flags.
fn inherit(out: &mut Facts, x: Applied<'_>) {
    out.never_poison |= x.node.flags().without(HARMLESS).is_empty()
        && x.operands().all(|operand| operand.never_poison);
    out.never_undef |= x.operands().all(|operand| operand.never_undef);
}

fn inherit_if_in_range(out: &mut Facts, x: Applied<'_>) {
    inherit(out, x);
    out.never_poison &= x[1].max() < out.width().into();
}

/// Declares the ops that make poison only through their flags.
macro_rules! total {
    ($($op:ident)|*) => {
        const TOTAL: &[Op] = &[$($op::OP),*];
        crate::transfer! { $($op)|* => inherit, }
    };
}

total! {
    add | sub | mul | and | or | xor | udiv | sdiv | urem | srem | icmp | umin | umax | smin | smax
    | fshl | fshr | ctpop | bswap | bitreverse | uadd_sat | sadd_sat | usub_sat | ssub_sat
    | trunc | zext | sext | bitcast | select | fneg | fabs | copysign | fcmp | fadd | fsub | fmul
    | fdiv | fma | fpext | fptrunc | uitofp | sitofp | getelementptr
    | uadd_overflows | sadd_overflows | usub_overflows | ssub_overflows | umul_overflows | smul_overflows
}

crate::transfer! {
    shl | lshr | ashr => inherit_if_in_range,
    extractvalue | insertvalue => inherit,
    phi => |out, x| {
        let either = x[1].either(&x[2]);
        (out.never_poison, out.never_undef) = (either.never_poison, either.never_undef);
    },
    freeze => |out, _| (out.never_poison, out.never_undef) = (true, true),
}

/// Whether an op makes no poison of its own from these operands.
fn only_passes_poison(graph: &Graph, node: &Node) -> bool {
    let is_shift = [shl::OP, lshr::OP, ashr::OP].contains(&node.op());
    node.flags().without(HARMLESS).is_empty()
        && (TOTAL.contains(&node.op())
            || (is_shift && graph.facts(node.operands()[1]).max() < node.ty().scalar_bits().into()))
}

/// Whether `b` is poison in each lane in which `a` is.
pub(crate) fn poison_implies(graph: &Graph, a: Id, b: Id, depth: u32) -> bool {
    let node = graph.node(a);
    let from_operands = || {
        let mut operands = node.operands().iter();
        only_passes_poison(graph, node) && operands.all(|&a| poison_implies(graph, a, b, depth - 1))
    };
    graph.facts(a).never_poison
        || reaches(graph, graph.find(a), b, super::bounds::DEPTH)
        || (depth > 0 && from_operands())
}

/// Whether a `select` is poison already wherever one of its arms is.
pub(crate) fn is_npo(graph: &Graph, select: &Node) -> bool {
    let operands = select.operands();
    operands[1..].iter().all(|&arm| poison_implies(graph, arm, operands[0], super::bounds::DEPTH))
}

/// Whether poison in `source` spreads to `user`.
fn reaches(graph: &Graph, source: Id, user: Id, depth: u32) -> bool {
    let node = graph.node(user);
    let strict = match node.op() {
        op if op.shape() != Shape::Lanewise
            || !matches!(op.effect(), Effect::Pure | Effect::Traps)
            || depth == 0 =>
        {
            0
        }
        op if op == select::OP && !node.flags().contains(Npo) => 1,
        op if op.definition().hides_poison && op != select::OP => 0,
        _ => node.operands().len(),
    };
    graph.find(user) == source
        || node.operands()[..strict].iter().any(|&used| reaches(graph, source, used, depth - 1))
}
