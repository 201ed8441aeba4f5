//! What a branch or an `llvm.assume` says of values, at the instructions that it dominates.
//!
//! It takes a condition with the block from which on it holds. For one instruction it gives an
//! [`Overlay`]: better facts for the classes nearby, which are swapped into the graph while a guard
//! runs and out again before any node is added.
//!
//! A condition that is poison or undef makes the behaviour undefined. So where it holds, it holds for
//! every value that each use of its operands may see, and none of them is poison.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bounds::{DEPTH, bounds};
use super::order::{junction, negated};
use super::region::{BitTest, Region};
use crate::cfg::Cfg;
use crate::graph::{Facts, Graph, Id, Relation, facts_of};
use crate::ir::BlockId;
use crate::op::Shape;
use crate::op_prelude::*;
use crate::ops::*;

/// How many levels of `and`, `or` and `not` a condition is taken apart through.
const MAX_NESTING: u32 = 5;
/// Only so many of the newest premises on one class are looked at, which keeps the work linear.
const MAX_PER_CLASS: usize = 16;

#[derive(Clone, Copy)]
enum Claim {
    Bits {
        zeros: u128,
        ones: u128,
    },
    Within(Region),
    /// It stands to this class as the predicate with this code says.
    Compares(u128, Id),
}

/// Every premise so far, by the class that it is about.
#[derive(Default)]
pub(crate) struct Premises {
    claims: FxHashMap<Id, Vec<(BlockId, Claim)>>,
}

/// The least value, and the one past the greatest.
type Interval = (u128, u128);

/// The facts that hold at one instruction, or while they are swapped in, those that hold everywhere.
#[derive(Default)]
pub(crate) struct Overlay {
    classes: SmallVec<[(Id, Facts, Option<Interval>); 4]>,
    relations: Vec<Relation>,
}

impl Overlay {
    pub(crate) fn swap(&mut self, graph: &mut Graph) {
        (0..self.classes.len()).for_each(|index| self.swap_class(graph, index));
        std::mem::swap(&mut self.relations, &mut graph.relations);
    }

    fn swap_class(&mut self, graph: &mut Graph, index: usize) {
        let (class, facts, range) = &mut self.classes[index];
        std::mem::swap(facts, &mut graph.class_mut(*class).facts);
        *range = match *range {
            Some(range) => graph.ranges.insert(*class, range),
            None => graph.ranges.remove(class),
        };
    }

    /// The integer that a class is here.
    pub(crate) fn value(&self, graph: &Graph, class: Id) -> Option<u128> {
        self.classes.iter().find(|it| it.0 == graph.find(class))?.1.value()
    }
}

impl Premises {
    pub(crate) fn is_empty(&self) -> bool {
        self.claims.is_empty()
    }

    pub(crate) fn are_about(&self, class: Id) -> bool {
        self.claims.contains_key(&class)
    }

    fn claim(&mut self, graph: &Graph, block: BlockId, class: Id, claim: Claim) {
        if !graph.node(class).is_constant() {
            self.claims.entry(graph.find(class)).or_default().push((block, claim));
        }
    }

    /// Records that a condition has a value in what `block` dominates, from now on.
    pub(crate) fn learn(&mut self, graph: &Graph, block: BlockId, condition: Id, value: bool) {
        let mut work: SmallVec<[_; 8]> = SmallVec::from_slice(&[(condition, value, MAX_NESTING)]);
        while let Some((condition, value, depth)) = work.pop() {
            let bit = Claim::Bits { zeros: (!value).into(), ones: value.into() };
            self.claim(graph, block, condition, bit);
            let node = graph.node(condition);
            if depth == 0 || !follows_operands(graph, condition) {
            } else if let Some(inner) = negated(graph, node) {
                work.push((inner, !value, depth - 1));
            } else if let Some(parts) = junction(graph, node, value) {
                work.extend(parts.map(|part| (part, value, depth - 1)));
            } else if node.op() == trunc::OP {
                self.claim(graph, block, node.operands()[0], bit);
            } else if let &[predicate, a, b] = node.operands()
                && node.op() == icmp::OP
                && let Some(code) = graph.bits(predicate)
            {
                self.learn_comparison(
                    graph,
                    block,
                    if value { code } else { code.inverse() },
                    a,
                    b,
                );
            }
        }
    }

    /// Records that `a predicate b` holds.
    pub(crate) fn learn_comparison(
        &mut self,
        graph: &Graph,
        block: BlockId,
        predicate: Bits,
        a: Id,
        b: Id,
    ) {
        for (predicate, a, b) in [(predicate, a, b), (predicate.swapped(), b, a)] {
            self.claim(graph, block, a, Claim::Compares(predicate.known().unwrap_or(0), b));
        }
        let node = graph.node(a);
        if let (&[x, operand], Some(c)) = (node.operands(), graph.bits(b))
            && let Some(operand) = graph.bits(operand).filter(|_| follows_operands(graph, a))
        {
            if node.op() == add::OP {
                let region = Region::of(predicate, c).before_adding(operand);
                self.claim(graph, block, x, Claim::Within(region));
            } else if node.op() == and::OP
                && let test = BitTest::of(predicate, operand, c)
                && let (true, Some(mask), Some(ones)) =
                    (test.is_exact.is_true(), test.mask.known(), test.value.known())
            {
                self.claim(graph, block, x, Claim::Bits { zeros: mask & !ones, ones });
            }
        }
    }

    /// The facts of a class and of those below it in `block`, if any is better than elsewhere.
    pub(crate) fn overlay(
        &self,
        graph: &mut Graph,
        cfg: &Cfg,
        block: BlockId,
        class: Id,
    ) -> Option<Overlay> {
        let mut narrowing = Narrowing { premises: self, cfg, block, overlay: Overlay::default() };
        narrowing.narrow(graph, graph.find(class), DEPTH).then(|| {
            narrowing.overlay.swap(graph);
            narrowing.overlay
        })
    }
}

/// Whether a class is sure to be what its node makes of its operands. It is not, once a rule has made
/// anew a choice that an op below it left open.
fn follows_operands(graph: &Graph, class: Id) -> bool {
    !graph.class(class).has_settled && graph.node(class).op().shape() == Shape::Lanewise
}

/// Builds an overlay in place, so that each class is worked out from its operands' better facts.
struct Narrowing<'a> {
    premises: &'a Premises,
    cfg: &'a Cfg,
    block: BlockId,
    overlay: Overlay,
}

impl Narrowing<'_> {
    /// Says whether a premise bears on the class.
    fn narrow(&mut self, graph: &mut Graph, class: Id, depth: u32) -> bool {
        let node = *graph.node(class);
        if node.is_constant() {
            return false;
        } else if self.overlay.classes.iter().any(|it| it.0 == class) {
            return true;
        }
        let mut is_touched = false;
        if depth > 0 && follows_operands(graph, class) {
            for &operand in node.operands() {
                is_touched |= self.narrow(graph, graph.find(operand), depth - 1);
            }
        }
        let (mut facts, mut range) = (*graph.facts(class), graph.declared_range(class));
        if is_touched {
            learn_bits(&mut facts, &facts_of(graph, &node));
        }
        let claims =
            self.premises.claims.get(&class).into_iter().flatten().rev().take(MAX_PER_CLASS);
        for &(_, claim) in claims.filter(|(from, _)| self.cfg.dominates(*from, self.block)) {
            (is_touched, facts.never_poison) = (true, true);
            let region = match claim {
                Claim::Bits { zeros, ones } => {
                    let claimed = Facts { zeros, ones, ..facts };
                    learn_bits(&mut facts, &claimed);
                    None
                }
                Claim::Within(region) => Some(region),
                Claim::Compares(code, other) => {
                    graph.relations.push(Relation { left: class, code, right: graph.find(other) });
                    region_of(graph, Bits::new(4, code), other)
                }
            };
            range = region.and_then(|region| meet(range, region)).or(range);
        }
        if is_touched {
            let mut ranged = facts;
            range.into_iter().for_each(|(low, high)| ranged.learn_range(low, high));
            learn_bits(&mut facts, &ranged);
            // A cycle of equal classes may have led back here.
            if !self.overlay.classes.iter().any(|it| it.0 == class) {
                self.overlay.classes.push((class, facts, range));
                self.overlay.swap_class(graph, self.overlay.classes.len() - 1);
            }
        }
        is_touched
    }
}

/// Adds facts, unless they contradict the known ones, as they may in code that never runs.
fn learn_bits(facts: &mut Facts, more: &Facts) {
    if (facts.zeros | more.zeros) & (facts.ones | more.ones) == 0 {
        facts.combine(more);
        facts.settle();
    }
}

/// The values `x` for which `x predicate other` can hold.
fn region_of(graph: &Graph, predicate: Bits, other: Id) -> Option<Region> {
    let facts = graph.facts(other);
    if !facts.ty.is_int() {
        return None;
    } else if predicate.is_equality().is_true() {
        return Some(Region::of(predicate, graph.bits(other)?));
    }
    let limits = bounds(graph, other, DEPTH);
    let (least, greatest) = match predicate.is_signed().is_true() {
        true => (limits.signed.0 as u128, limits.signed.1 as u128),
        false => limits.unsigned,
    };
    let is_less = predicate.bit(2).is_true();
    Some(Region::of(predicate, Bits::new(facts.width(), if is_less { greatest } else { least })))
}

/// A range that has all the values of both. The first is as [`Graph::declared_range`] gives it.
fn meet(range: Option<(u128, u128)>, region: Region) -> Option<(u128, u128)> {
    region.is_proper().is_true().then_some(())?;
    let bits = |value| Bits::new(region.low.width(), value);
    let both = match range.map(|(low, high)| Region::between(bits(low), bits(high))) {
        Some(known) if !known.splits(region).is_true() => known.meet(region),
        Some(known) if known.size.ult(region.size).is_true() => known,
        _ => region,
    };
    both.low.known().zip(both.end().known()).filter(|(low, high)| low != high)
}
