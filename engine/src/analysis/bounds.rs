//! Ranges, non-zero values and powers of two.
//!
//! They are worked out on demand from a few levels of ops, so a node that no rule asks about pays
//! nothing for them.

use super::order::stated;
use crate::graph::{Facts, Graph, Id, Node, low_bits};
use crate::op_prelude::*;
use crate::ops::*;
use crate::semantics::sign_extended;

/// How many levels of ops a question looks through.
pub(crate) const DEPTH: u32 = 3;

/// The least and the greatest value, in each order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) unsigned: (u128, u128),
    pub(crate) signed: (i128, i128),
    width: u32,
}

impl Bounds {
    fn of_bits(facts: &Facts) -> Bounds {
        let (width, sign) = (facts.width().max(1), facts.sign());
        let signed = |bits: u128| sign_extended(bits, width);
        let limit = low_bits(facts.signed_width().saturating_sub(1)) as i128;
        let least = signed(facts.ones | (sign & !facts.zeros)).max(!limit);
        let greatest = signed(facts.max() & !(sign & !facts.ones)).min(limit);
        Bounds { unsigned: (facts.ones, facts.max()), signed: (least, greatest), width }
    }

    fn narrow(&mut self, least: u128, greatest: u128) {
        self.unsigned = (self.unsigned.0.max(least), self.unsigned.1.min(greatest));
    }

    fn narrow_signed(&mut self, least: i128, greatest: i128) {
        self.signed = (self.signed.0.max(least), self.signed.1.min(greatest));
    }

    /// Narrows to the values from `first` up to `last`, which may wrap around.
    fn narrow_wrapping(&mut self, first: u128, last: u128) {
        let mask = low_bits(self.width);
        if first & mask <= last & mask {
            self.narrow(first & mask, last & mask);
        }
        let [first, last] = [first, last].map(|bits| sign_extended(bits, self.width));
        if first <= last {
            self.narrow_signed(first, last);
        }
    }

    /// Both orders as wrapping ranges.
    fn spans(&self) -> [(u128, u128); 2] {
        [self.unsigned, (self.signed.0 as u128, self.signed.1 as u128)]
    }

    /// Narrows to the wrapping sums of two ranges, unless those go all the way around.
    fn narrow_to_sum(&mut self, a: (u128, u128), b: (u128, u128)) {
        let span = a.1.wrapping_sub(a.0).checked_add(b.1.wrapping_sub(b.0));
        if span.is_some_and(|span| span <= low_bits(self.width)) {
            self.narrow_wrapping(a.0.wrapping_add(b.0), a.1.wrapping_add(b.1));
        }
    }
}

/// Bounds on an integer class, unless it is poison.
pub(crate) fn bounds(graph: &Graph, class: Id, depth: u32) -> Bounds {
    let mut out = Bounds::of_bits(graph.facts(class));
    if let Some((low, high)) = graph.declared_range(class) {
        out.narrow_wrapping(low, high.wrapping_sub(1));
    }
    if depth > 0 && graph.node(class).ty().is_int() {
        narrow_by_op(&mut out, graph, class, depth - 1);
    }
    for (first, last) in out.spans() {
        out.narrow_wrapping(first, last);
    }
    out
}

fn narrow_by_op(out: &mut Bounds, graph: &Graph, class: Id, depth: u32) {
    let node = graph.node(class);
    let (op, operands) = (node.op(), node.operands());
    let operand = |index: usize| bounds(graph, operands[index], depth);
    if op == zext::OP {
        let (least, greatest) = operand(0).unsigned;
        out.narrow(least, greatest);
    } else if op == sext::OP {
        let (least, greatest) = operand(0).signed;
        out.narrow_signed(least, greatest);
    } else if op == select::OP || op == phi::OP {
        let (a, b) = (operand(1), operand(2));
        out.narrow(a.unsigned.0.min(b.unsigned.0), a.unsigned.1.max(b.unsigned.1));
        out.narrow_signed(a.signed.0.min(b.signed.0), a.signed.1.max(b.signed.1));
    } else if op == abs::OP {
        let (least, most) = operand(0).signed;
        let keeps_least = graph.node(operands[1]).bits() != Some(1);
        let limit = low_bits(out.width - 1) + u128::from(keeps_least);
        out.narrow(0, least.unsigned_abs().max(most.unsigned_abs()).min(limit));
    } else if op == ctpop::OP {
        out.narrow(0, graph.facts(operands[0]).max().count_ones().into());
    } else if op == ctlz::OP || op == cttz::OP {
        out.narrow(0, out.width.into());
    } else if operands.len() == 2 && graph.node(operands[0]).ty() == node.ty() {
        let (a, b) = (operand(0), operand(1));
        narrow_by_sum(out, node, &a, &b);
        if op == sub::OP && node.flags().contains(Nsw) {
            let order = stated(graph, operands[0], operands[1]);
            let is = |code: u128| order.decide(code) == Some(true);
            let least = if is(Sge.code()) { 0 } else { i128::MIN };
            out.narrow_signed(least, if is(Sle.code()) { 0 } else { i128::MAX });
        }
        narrow_by_other_binary(out, node, &a, &b);
    }
}

/// For sums and differences, whether they wrap, promise not to, or saturate.
fn narrow_by_sum(out: &mut Bounds, node: &Node, a: &Bounds, b: &Bounds) {
    let op = node.op();
    if op == add::OP || op == sub::OP {
        let negated = |(first, last): (u128, u128)| (last.wrapping_neg(), first.wrapping_neg());
        for (a, b) in a.spans().into_iter().zip(b.spans()) {
            out.narrow_to_sum(a, if op == add::OP { b } else { negated(b) });
        }
    }
    let is =
        |plain, flag, saturating| op == plain && node.flags().contains(flag) || op == saturating;
    let ((a0, a1), (b0, b1)) = (a.unsigned, b.unsigned);
    if is(add::OP, Nuw, uadd_sat::OP) {
        out.narrow(a0.saturating_add(b0).min(low_bits(out.width)), a1.saturating_add(b1));
    } else if is(sub::OP, Nuw, usub_sat::OP) {
        out.narrow(a0.saturating_sub(b1), a1.saturating_sub(b0));
    }
    let ((a0, a1), (b0, b1), greatest) = (a.signed, b.signed, low_bits(out.width - 1) as i128);
    let clamp = |value: i128| value.clamp(!greatest, greatest);
    if is(add::OP, Nsw, sadd_sat::OP) {
        out.narrow_signed(clamp(a0.saturating_add(b0)), clamp(a1.saturating_add(b1)));
    } else if is(sub::OP, Nsw, ssub_sat::OP) {
        out.narrow_signed(clamp(a0.saturating_sub(b1)), clamp(a1.saturating_sub(b0)));
    }
}

fn narrow_by_other_binary(out: &mut Bounds, node: &Node, a: &Bounds, b: &Bounds) {
    let (op, has, mask) = (node.op(), |flag| node.flags().contains(flag), low_bits(out.width));
    let ((a0, a1), (b0, b1)) = (a.unsigned, b.unsigned);
    let ((s0, s1), (t0, t1)) = (a.signed, b.signed);
    match op {
        _ if op == mul::OP && (has(Nuw) || a1.checked_mul(b1).is_some_and(|most| most <= mask)) => {
            out.narrow(a0.saturating_mul(b0).min(mask), a1.saturating_mul(b1));
        }
        _ if op == umin::OP => out.narrow(a0.min(b0), a1.min(b1)),
        _ if op == umax::OP => out.narrow(a0.max(b0), a1.max(b1)),
        _ if op == smin::OP => out.narrow_signed(s0.min(t0), s1.min(t1)),
        _ if op == smax::OP => out.narrow_signed(s0.max(t0), s1.max(t1)),
        _ if op == and::OP => out.narrow(0, a1.min(b1)),
        _ if op == or::OP => out.narrow(a0.max(b0), mask),
        _ if op == udiv::OP => out.narrow(a0 / b1.max(1), a1 / b0.max(1)),
        _ if op == urem::OP => out.narrow(0, a1.min(b1.saturating_sub(1))),
        _ if op == lshr::OP => out.narrow(a0 >> b1.min(127), a1 >> b0.min(127)),
        _ if op == ashr::OP => out.narrow_signed(s0.min(0), s1.max(-1)),
        _ if op == shl::OP && has(Nuw) => out.narrow(a0, mask),
        _ if op == sdiv::OP && t0 == t1 && t0 > 0 => out.narrow_signed(s0 / t0, s1 / t0),
        _ if op == srem::OP => {
            let most = t0.unsigned_abs().max(t1.unsigned_abs()).saturating_sub(1) as i128;
            out.narrow_signed(-most, most);
        }
        _ => {}
    }
}

/// Whether a class is not zero, unless it is poison.
pub(crate) fn is_nonzero(graph: &Graph, class: Id, depth: u32) -> bool {
    let node = graph.node(class);
    let (op, operands) = (node.op(), node.operands());
    let operand = |index: usize| depth > 0 && is_nonzero(graph, operands[index], depth - 1);
    let is_lossless = node.flags().intersects(Nuw | Nsw | Exact);
    let wraps_past_zero = |(low, high): (u128, u128)| low > high && high != 0 || low == 0;
    bounds(graph, class, depth).unsigned.0 > 0
        || graph.declared_range(class).is_some_and(|range| !wraps_past_zero(range))
        || match op {
            _ if [zext::OP, sext::OP, abs::OP, bswap::OP, ctpop::OP].contains(&op) => operand(0),
            _ if [shl::OP, lshr::OP, ashr::OP, trunc::OP].contains(&op) => {
                is_lossless && operand(0)
            }
            _ if op == or::OP => operand(0) || operand(1),
            _ if op == mul::OP => is_lossless && operand(0) && operand(1),
            _ => (op == select::OP || op == phi::OP) && operand(1) && operand(2),
        }
        || (op == shl::OP && graph.facts(operands[0]).ones & 1 == 1)
        || (op == lshr::OP && graph.facts(operands[0]).ones & graph.facts(class).sign() != 0)
}

/// Whether a class has at most one bit set, unless it is poison.
pub(crate) fn has_one_bit_at_most(graph: &Graph, class: Id, depth: u32) -> bool {
    let node = graph.node(class);
    let op = node.op();
    let operand =
        |index: usize| depth > 0 && has_one_bit_at_most(graph, node.operands()[index], depth - 1);
    graph.facts(class).max().count_ones() <= 1
        || match op {
            _ if [shl::OP, lshr::OP, zext::OP, trunc::OP, bswap::OP].contains(&op) => operand(0),
            _ if op == and::OP => operand(0) || operand(1),
            _ if op == umin::OP || op == umax::OP => operand(0) && operand(1),
            _ => (op == select::OP || op == phi::OP) && operand(1) && operand(2),
        }
}
