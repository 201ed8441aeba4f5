//! Demanded bits: an op goes if it changes no bit that its user reads.

use egg::Id;

use crate::egraph::rewrite::Rewriter;
use crate::egraph::{Graph, Node};
use crate::graph::low_bits;
use crate::ops::*;

const DEPTH: u32 = 4;

pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Id) -> Option<Id> {
    let all = rewriter.graph().facts(root).mask();
    bypass(rewriter.graph(), root, all).or_else(|| rebuild(rewriter, root, all, DEPTH))
}

/// The bits of one operand on which the `wanted` bits of a node without flags depend.
fn demand(graph: &Graph, node: &Node, index: usize, wanted: u128) -> Option<u128> {
    let (op, operands) = (node.op(), node.operands());
    let own = graph.facts(operands[index]);
    let other = graph.facts(operands[operands.len() - 1 - index]);
    let amount = other.value().filter(|&by| index == 0 && by < own.width().into());
    let up_to_highest = low_bits(128 - wanted.leading_zeros());
    let bits = match amount {
        _ if op == and::OP => wanted & !other.zeros,
        _ if op == or::OP => wanted & !other.ones,
        _ if [xor::OP, trunc::OP, zext::OP].contains(&op) => wanted,
        _ if op == select::OP && index > 0 => wanted,
        _ if op == sext::OP => wanted | if wanted > own.mask() { own.sign() } else { 0 },
        _ if op == add::OP || op == sub::OP => up_to_highest,
        _ if op == mul::OP => up_to_highest.checked_shr(other.zeros.trailing_ones())?,
        _ if op == bswap::OP => wanted.swap_bytes() >> (128 - own.width()),
        Some(by) if op == shl::OP => wanted >> by,
        Some(by) if op == lshr::OP => wanted << by,
        Some(by) if op == ashr::OP => wanted << by | own.sign(),
        None if op == shl::OP && index == 0 => up_to_highest,
        _ if op == icmp::OP && index == 1 => {
            let (code, c) = (graph.bits(operands[0])?, graph.bits(operands[2])?);
            let region = crate::analysis::region::Region::of(code, c);
            let step = (region.low | region.size).known()?.trailing_zeros();
            !low_bits(step)
        }
        _ => return None,
    };
    Some(bits & own.mask())
}

/// An operand that has the same `wanted` bits as the class.
fn bypass(graph: &Graph, class: Id, wanted: u128) -> Option<Id> {
    let node = graph.node(class);
    let (op, &[left, right]) = (node.op(), node.operands()) else { return None };
    let up_to_highest = low_bits(128 - wanted.leading_zeros());
    let is_idle = |&(kept, other): &(Id, Id)| {
        let (own, other) = (graph.facts(kept), graph.facts(other));
        let changed = match op {
            _ if op == and::OP => wanted & !(other.ones | own.zeros),
            _ if op == or::OP => wanted & !(other.zeros | own.ones),
            _ if op == xor::OP => wanted & !other.zeros,
            _ if op == add::OP || (op == sub::OP && kept == left) => up_to_highest & !other.zeros,
            _ => 1,
        };
        changed == 0
    };
    let shifted_back = || {
        let (inner, by) = (graph.node(left), graph.node(right).bits().filter(|&by| by < 128)?);
        let is_right = |op| op == lshr::OP || op == ashr::OP;
        let lost = match inner.op() {
            first if is_right(first) && op == shl::OP => low_bits(by as u32),
            first if first == shl::OP && is_right(op) => !(graph.facts(class).mask() >> by),
            _ => return None,
        };
        (inner.operands()[1] == right && wanted & lost == 0).then(|| inner.operands()[0])
    };
    let kept = [(left, right), (right, left)].into_iter().find(is_idle).map(|(kept, _)| kept);
    kept.or_else(shifted_back).map(|kept| graph.find(kept))
}

/// Something simpler that has the same `wanted` bits as the class.
fn narrow(rewriter: &mut Rewriter<'_>, class: Id, wanted: u128, depth: u32) -> Option<Id> {
    let graph = rewriter.graph();
    let (facts, node) = (*graph.facts(class), *graph.node(class));
    if node.is_constant() || !facts.ty.is_int() || depth == 0 {
        return None;
    } else if wanted & !(facts.zeros | facts.ones) == 0 {
        return Some(rewriter.add_bits(facts.ty, facts.ones & wanted));
    } else if wanted == facts.mask() {
        return None;
    } else if let Some(kept) = bypass(graph, class, wanted) {
        return Some(narrow(rewriter, kept, wanted, depth - 1).unwrap_or(kept));
    } else if graph.uses(class) > 1 {
        return None;
    }
    let operands = node.operands();
    let is_sign_unread = |read: u128| wanted & !read == 0;
    let by = || graph.node(operands[1]).bits().filter(|&by| by < 128);
    if node.op() == sext::OP && is_sign_unread(graph.facts(operands[0]).mask()) {
        Some(rewriter.build(zext::OP, facts.ty, operands))
    } else if node.op() == ashr::OP && by().is_some_and(|by| is_sign_unread(facts.mask() >> by)) {
        Some(rewriter.build(lshr::OP, facts.ty, operands))
    } else {
        rebuild(rewriter, class, wanted, depth - 1)
    }
}

/// Narrows one operand only, since what is demanded of it rests on the other's known bits.
fn rebuild(rewriter: &mut Rewriter<'_>, class: Id, wanted: u128, depth: u32) -> Option<Id> {
    let node = *rewriter.graph().node(class);
    let mut operands = smallvec::SmallVec::<[Id; 4]>::from_slice(node.operands());
    for index in 0..operands.len() {
        let demanded = demand(rewriter.graph(), &node, index, wanted);
        if let Some(new) = demanded.and_then(|bits| narrow(rewriter, operands[index], bits, depth))
        {
            operands[index] = new;
            return Some(rewriter.build(node.op(), node.ty(), &operands));
        }
    }
    None
}
