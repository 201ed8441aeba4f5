//! How two integers may compare, and what one condition says of another.

use super::bounds::{DEPTH, bounds, is_nonzero};
use super::region::Region;
use crate::graph::{Applied, Facts, Graph, Id, Node};
use crate::op::Op;
use crate::op_prelude::*;
use crate::ops::*;

/// A set of the five ways in which two integers can stand: equal, or less or greater in each of
/// the unsigned and the signed order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Outcomes(u8);

impl Outcomes {
    const ANY: u8 = 0b11111;
    const EQUAL: u8 = 0b00001;
    const BELOW: u8 = 0b00110;
    const ABOVE: u8 = 0b11000;
    const LESS: u8 = 0b01010;
    const GREATER: u8 = 0b10100;

    /// Those that a predicate accepts.
    fn of(code: u128) -> Outcomes {
        let (greater, less) =
            if code & 8 == 0 { (Self::GREATER, Self::LESS) } else { (Self::ABOVE, Self::BELOW) };
        let bit = |index: u32, outcomes: u8| if code >> index & 1 == 1 { outcomes } else { 0 };
        Outcomes(bit(0, Self::EQUAL) | bit(1, greater) | bit(2, less))
    }

    fn swapped(self) -> Outcomes {
        Outcomes((self.0 & 1) | (self.0 & 0b11110).reverse_bits() >> 2)
    }

    /// The answer that a predicate gives for all of them, if there is one.
    pub(crate) fn decide(self, code: u128) -> Option<bool> {
        let accepted = self.0 & Outcomes::of(code).0;
        (accepted == 0 || accepted == self.0).then_some(accepted != 0)
    }
}

/// How `a` may stand to `b`, if neither is poison.
pub(crate) fn outcomes(graph: &Graph, a: Id, b: Id) -> Outcomes {
    if graph.find(a) == graph.find(b) {
        return Outcomes(Outcomes::EQUAL);
    }
    let stated = stated(graph, a, b);
    if !graph.facts(a).ty.is_int() {
        return stated;
    }
    Outcomes(stated.0 & one_way(graph, a, b).0 & one_way(graph, b, a).swapped().0)
}

/// The same from only the branches and assumptions that hold at the instruction in hand.
pub(super) fn stated(graph: &Graph, a: Id, b: Id) -> Outcomes {
    let pair = (graph.find(a), graph.find(b));
    Outcomes(graph.relations.iter().fold(Outcomes::ANY, |left, it| match (it.left, it.right) {
        sides if sides == pair => left & Outcomes::of(it.code).0,
        (right, other) if (other, right) == pair => left & Outcomes::of(it.code).swapped().0,
        _ => left,
    }))
}

/// How an extreme may stand to `b`, given what is stated of its operands. If one of them is beyond `b`,
/// or at it, so is the extreme.
fn by_stated_operand(graph: &Graph, node: &Node, b: Id) -> u8 {
    const EXTREMES: [(Op, u128); 4] = [
        (umin::OP, Ult.code()),
        (umax::OP, Ugt.code()),
        (smin::OP, Slt.code()),
        (smax::OP, Sgt.code()),
    ];
    if graph.relations.is_empty() {
        return Outcomes::ANY;
    }
    let codes = EXTREMES.iter().filter(|it| it.0 == node.op()).flat_map(|it| [it.1, it.1 | 1]);
    let holds = |&code: &u128| {
        node.operands().iter().any(|&operand| stated(graph, operand, b).decide(code) == Some(true))
    };
    codes.filter(holds).fold(Outcomes::ANY, |left, code| left & Outcomes::of(code).0)
}

fn one_way(graph: &Graph, a: Id, b: Id) -> Outcomes {
    let depth = if graph.is_machine() { 0 } else { DEPTH };
    let (x, y) = (bounds(graph, a, depth), bounds(graph, b, depth));
    let differs = x.unsigned.1 < y.unsigned.0
        || x.signed.1 < y.signed.0
        || graph.facts(a).zeros & graph.facts(b).ones != 0
        || (y.unsigned.1 == 0 && is_nonzero(graph, a, depth));
    let excluded = [
        (differs, Outcomes::EQUAL),
        (x.unsigned.1 <= y.unsigned.0, Outcomes::ABOVE),
        (x.signed.1 <= y.signed.0, Outcomes::GREATER),
    ];
    let left =
        excluded.iter().filter(|(is, _)| *is).fold(Outcomes::ANY, |left, (_, out)| left & !out);
    let node = graph.node(a);
    Outcomes(left & by_construction(graph, node, graph.find(b)) & by_stated_operand(graph, node, b))
}

/// How a node may stand to `b` if that is one of its operands.
fn by_construction(graph: &Graph, node: &Node, b: Id) -> u8 {
    let (op, &[left, right]) = (node.op(), node.operands()) else { return Outcomes::ANY };
    let is_left = graph.find(left) == b;
    if !is_left && graph.find(right) != b {
        return Outcomes::ANY;
    }
    let other = if is_left { right } else { left };
    let (least, most) = bounds(graph, other, 1).signed;
    let is = |wanted: Op, flag| op == wanted && node.flags().contains(flag);
    let shrinks = [lshr::OP, udiv::OP, urem::OP, usub_sat::OP].contains(&op) || is(sub::OP, Nuw);
    let (adds, takes) = (is(add::OP, Nsw), is_left && is(sub::OP, Nsw));
    let moves = op == add::OP || op == xor::OP || (is_left && op == sub::OP);
    let known = [
        (op == and::OP || op == umin::OP || (is_left && shrinks), Ule.code()),
        ([or::OP, umax::OP, uadd_sat::OP].contains(&op) || is(add::OP, Nuw), Uge.code()),
        (op == urem::OP && !is_left, Ult.code()),
        (op == smin::OP || (adds && most <= 0) || (takes && least >= 0), Sle.code()),
        (op == smax::OP || (adds && least >= 0) || (takes && most <= 0), Sge.code()),
        (moves && is_nonzero(graph, other, 1), Ne.code()),
    ];
    known
        .iter()
        .filter(|(holds, _)| *holds)
        .fold(Outcomes::ANY, |left, it| left & Outcomes::of(it.1).0)
}

fn comparison(out: &mut Facts, x: Applied<'_>) {
    let &[predicate, a, b] = x.node.operands() else { return };
    let code = x.graph.node(predicate).bits();
    if let Some(answer) = code.and_then(|code| outcomes(x.graph, a, b).decide(code)) {
        out.learn_bits((!answer).into(), answer.into());
    }
}

crate::transfer! {
    icmp => comparison,
}

/// The two operands of a conjunction, if `all`, or else of a disjunction, in either form.
pub(super) fn junction(graph: &Graph, node: &Node, all: bool) -> Option<[Id; 2]> {
    let is = |id: Id, bits: u128| graph.node(id).bits() == Some(bits);
    match *node.operands() {
        [a, b] if node.op() == if all { and::OP } else { or::OP } => Some([a, b]),
        [a, _, _] if node.op() != select::OP || graph.node(a).ty() != node.ty() => None,
        [a, b, c] if all && is(c, 0) => Some([a, b]),
        [a, b, c] if !all && is(b, 1) => Some([a, c]),
        _ => None,
    }
}

pub(super) fn negated(graph: &Graph, node: &Node) -> Option<Id> {
    let is_not = node.op() == xor::OP && graph.node(node.operands()[1]).bits() == Some(1);
    is_not.then(|| node.operands()[0])
}

/// The value of the condition `b` wherever the condition `a` has the value `given`.
pub(crate) fn implied(graph: &Graph, a: Id, given: bool, b: Id, depth: u32) -> Option<bool> {
    let (first, second) = (graph.node(a), graph.node(b));
    if graph.find(a) == graph.find(b) {
        return Some(given);
    } else if first.ty() != second.ty() || first.ty().element() != crate::ir::Type::I1 {
        return None;
    } else if first.op() == icmp::OP && second.op() == icmp::OP {
        return implied_comparison(graph, first, given, second);
    }
    let depth = depth.checked_sub(1)?;
    if let Some(inner) = negated(graph, first) {
        return implied(graph, inner, !given, b, depth);
    } else if let Some(inner) = negated(graph, second) {
        return implied(graph, a, given, inner, depth).map(|value| !value);
    }
    let from_parts = |all: bool| {
        let parts = junction(graph, second, all)?.map(|b| implied(graph, a, given, b, depth));
        if parts.contains(&Some(!all)) { Some(!all) } else { parts[0].and(parts[1]) }
    };
    let mut premises = junction(graph, first, given).into_iter().flatten();
    (premises.find_map(|part| implied(graph, part, given, b, depth)))
        .or_else(|| from_parts(true))
        .or_else(|| from_parts(false))
}

fn implied_comparison(graph: &Graph, a: &Node, given: bool, b: &Node) -> Option<bool> {
    let parts = |node: &Node| {
        let operands = node.operands();
        Some((graph.bits(operands[0])?, graph.find(operands[1]), graph.find(operands[2])))
    };
    let ((p, x, y), (q, z, w)) = (parts(a)?, parts(b)?);
    let p = if given { p } else { p.inverse() };
    let known = Outcomes::of(p.known()?);
    if (x, y) == (z, w) || (x, y) == (w, z) {
        return (if x == z { known } else { known.swapped() }).decide(q.known()?);
    }
    let tested = |predicate: Bits, x: Id, c: Id| {
        let (node, region) = (graph.node(x), Region::of(predicate, graph.bits(c)?));
        let offset = (node.op() == add::OP).then(|| graph.bits(node.operands()[1])).flatten();
        let moved = offset.map(|by| (graph.find(node.operands()[0]), region.before_adding(by)));
        region.is_proper().is_true().then(|| moved.unwrap_or((x, region)))
    };
    let (z, asked) = tested(q, z, w).filter(|&(z, _)| graph.node(z).ty().is_int())?;
    // Whatever the other operand is, a strict comparison rules out one end.
    let strict = |p: Bits| {
        let ends = p
            .is_unsigned()
            .select(Bits::new(asked.low.width(), 0), Bits::sign_mask(asked.low.width()));
        (!p.bit(0) & !p.is_equality())
            .is_true()
            .then(|| Region::of(p, p.bit(2).select(!ends, ends)))
    };
    let known = match tested(p, x, y) {
        Some((x, known)) => (x == z).then_some(known)?,
        None if x == z => strict(p)?,
        None if y == z => strict(p.swapped())?,
        None => return None,
    };
    let misses = |region: Region| known.misses(region).is_true();
    if misses(asked) { Some(false) } else { misses(asked.complement()).then_some(true) }
}
