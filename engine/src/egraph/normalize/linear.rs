//! Sums of multiples: like terms are collected, and those that cancel go.

use egg::Id;
use smallvec::SmallVec;

use crate::egraph::Graph;
use crate::egraph::rewrite::Rewriter;
use crate::graph::low_bits;
use crate::op::Flags;
use crate::ops::*;

const DEPTH: u32 = 4;

#[derive(Default)]
struct Sum {
    terms: SmallVec<[(Id, u128); 8]>,
    constant: u128,
    /// How many of the ops that were looked through only the root needs.
    freed: usize,
}

impl Sum {
    /// Adds a multiple of a class. Ops with other users are looked through only if `is_greedy`.
    fn gather(&mut self, graph: &Graph, id: Id, by: u128, depth: u32, private: bool, greedy: bool) {
        let node = graph.node(id);
        if let Some(bits) = node.bits() {
            self.constant = self.constant.wrapping_add(bits.wrapping_mul(by));
            return;
        }
        let private = private && (depth == DEPTH || graph.uses(id) <= 1);
        let (op, width) = (node.op(), node.ty().scalar_bits());
        let factors = match *node.operands() {
            [_, right] if depth > 0 && (private || greedy) => match graph.node(right).bits() {
                _ if op == add::OP => Some([1, 1]),
                _ if op == or::OP && node.flags().contains(Flags::DISJOINT) => Some([1, 1]),
                _ if op == sub::OP => Some([1, u128::MAX]),
                Some(c) if op == mul::OP => Some([c, 0]),
                Some(c) if op == shl::OP && c < width.into() => Some([1 << c, 0]),
                Some(c) if op == xor::OP && c == low_bits(width) => Some([u128::MAX, 1]),
                Some(c) if op == xor::OP && c == 1 << (width - 1) => Some([1, 1]),
                _ => None,
            },
            _ => None,
        };
        if let Some(factors) = factors {
            self.freed += usize::from(private);
            for (&operand, factor) in node.operands().iter().zip(factors) {
                self.gather(graph, operand, by.wrapping_mul(factor), depth - 1, private, greedy);
            }
        } else if let Some(term) = self.terms.iter_mut().find(|term| term.0 == graph.find(id)) {
            term.1 = term.1.wrapping_add(by);
        } else {
            self.terms.push((graph.find(id), by));
        }
    }

    fn of(graph: &Graph, root: Id, greedy: bool) -> Sum {
        let (mut sum, mask) = (Sum::default(), graph.facts(root).mask());
        sum.gather(graph, root, 1, DEPTH, true, greedy);
        sum.constant &= mask;
        sum.terms.iter_mut().for_each(|term| term.1 &= mask);
        sum.terms.retain(|term| term.1 != 0);
        // Those that are subtracted go last.
        sum.terms.sort_by_key(|term| term.1 == mask);
        sum
    }

    fn size(&self, mask: u128) -> usize {
        let products = self.terms.iter().filter(|term| term.1 != 1 && term.1 != mask).count();
        let starts_negated = self.terms.first().is_some_and(|term| term.1 != 1 && term.1 == mask);
        (self.terms.len() + products + usize::from(self.constant != 0 || starts_negated))
            .saturating_sub(1)
    }
}

pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Id) -> Option<Id> {
    let graph = rewriter.graph();
    let (ty, mask) = (graph.node(root).ty(), graph.facts(root).mask());
    let sums = [false, true].map(|greedy| Sum::of(graph, root, greedy));
    let smaller = sums.into_iter().filter(|sum| mask > 1 && sum.size(mask) < sum.freed);
    let sum = smaller.min_by_key(|sum| sum.size(mask))?;
    let (mut total, mut constant) = (None, sum.constant);
    for (term, factor) in sum.terms {
        total = Some(if factor == mask {
            let from =
                total.unwrap_or_else(|| rewriter.add_bits(ty, std::mem::take(&mut constant)));
            rewriter.build(sub::OP, ty, &[from, term])
        } else {
            let term = if factor == 1 { term } else { rewriter.build_with(mul::OP, term, factor) };
            total.map_or(term, |total| rewriter.build(add::OP, ty, &[total, term]))
        });
    }
    Some(match total {
        Some(total) if constant == 0 => total,
        Some(total) => rewriter.build_with(add::OP, total, constant),
        None => rewriter.add_bits(ty, constant),
    })
}
