//! The primitives on words of diagrams. It takes a diagram for each bit of the operands, and gives
//! one for each bit of the result.

use rustc_hash::FxHashMap;

use super::nodes::{Edge, Nodes};
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive::{self, *};
use crate::semantics::term::Term;

/// The lowest bit comes first.
pub(super) type Word = Vec<Edge>;

/// A product's diagram grows exponentially with the bits of its factors.
const MAX_FACTOR_BITS: usize = 9;
/// The most variables on which a function is tabulated.
const MAX_TABLE_BITS: u32 = 17;

pub(super) fn constant(value: Bits) -> Word {
    let bit = |index| Edge::FALSE.negated_if(value.bit(index).is_true());
    (0..value.width()).map(bit).collect()
}

fn known(word: &[Edge]) -> Option<Bits> {
    let more = |high: u128, bit: &Edge| {
        bit.is_constant().then_some(high << 1 | u128::from(*bit == Edge::TRUE))
    };
    Some(Bits::new(word.len() as u32, word.iter().rev().try_fold(0, more)?))
}

fn extended(word: &[Edge], width: usize, is_signed: bool) -> Word {
    let filler = if is_signed { word[word.len() - 1] } else { Edge::FALSE };
    word.iter().copied().chain(std::iter::repeat(filler)).take(width).collect()
}

/// How many different functions, other than constants, are among some bits.
fn variety(word: &[Edge]) -> usize {
    (0..word.len()).filter(|&at| !word[at].is_constant() && !word[..at].contains(&word[at])).count()
}

impl Nodes {
    /// `None` also for a primitive that is unknown or too hard.
    pub(super) fn apply(&mut self, op: Primitive, args: &[Word], width: usize) -> Option<Word> {
        Some(match (op, args) {
            (Variable | Unknown(_), _) => return None,
            (And, [a, b]) => self.bitwise(a, b, Nodes::and)?,
            (Or, [a, b]) => self.bitwise(a, b, Nodes::or)?,
            (Xor, [a, b]) => self.bitwise(a, b, Nodes::xor)?,
            (Select, [test, a, b]) => self.either(test[0], a, b)?,
            (Add | Sub, [a, b]) => self.sum(a, b, op == Sub)?,
            (Equal, [a, b]) => vec![self.equal(a, b)?],
            (ULess | SLess, [a, b]) => vec![self.less(a, b, op == SLess)?],
            (Shl | LShr | AShr, [a, amount]) => self.shift(op, a, amount)?,
            (Extract { low }, [a]) => a[low.into()..][..width].to_vec(),
            (Concat, [high, low]) => [&low[..], high].concat(),
            (ZeroExtend | SignExtend, [a]) => extended(a, width, op == SignExtend),
            (Mul, [a, b]) => self.product(a, b)?,
            (UMulHigh | SMulHigh, [a, b]) => {
                let [a, b] = [a, b].map(|it| extended(it, 2 * width, op == SMulHigh));
                self.product(&a, &b)?.split_off(width)
            }
            _ => self.tabulate(op, args, width, 0, &mut FxHashMap::default())?,
        })
    }

    fn bitwise(
        &mut self,
        a: &[Edge],
        b: &[Edge],
        mut op: impl FnMut(&mut Nodes, Edge, Edge) -> Option<Edge>,
    ) -> Option<Word> {
        a.iter().zip(b).map(|(&a, &b)| op(self, a, b)).collect()
    }

    fn either(&mut self, test: Edge, then: &[Edge], otherwise: &[Edge]) -> Option<Word> {
        self.bitwise(then, otherwise, |nodes, a, b| nodes.select(test, a, b))
    }

    fn sum(&mut self, a: &[Edge], b: &[Edge], subtracts: bool) -> Option<Word> {
        let mut carry = Edge::FALSE.negated_if(subtracts);
        self.bitwise(a, b, |nodes, a, b| {
            let differ = nodes.xor(a, b.negated_if(subtracts))?;
            let bit = nodes.xor(differ, carry)?;
            carry = nodes.select(differ, carry, a)?;
            Some(bit)
        })
    }

    fn equal(&mut self, a: &[Edge], b: &[Edge]) -> Option<Edge> {
        let differences = self.bitwise(a, b, Nodes::xor)?;
        differences.into_iter().try_fold(Edge::TRUE, |all, differs| self.and(all, !differs))
    }

    fn less(&mut self, a: &[Edge], b: &[Edge], is_signed: bool) -> Option<Edge> {
        (0..a.len()).try_fold(Edge::FALSE, |below, at| {
            let differ = self.xor(a[at], b[at])?;
            self.select(differ, if is_signed && at + 1 == a.len() { a[at] } else { b[at] }, below)
        })
    }

    fn shift(&mut self, op: Primitive, a: &[Edge], amount: &[Edge]) -> Option<Word> {
        let filler = if op == AShr { a[a.len() - 1] } else { Edge::FALSE };
        let mut word = a.to_vec();
        for (power, &is_set) in amount.iter().enumerate().rev() {
            let distance = 1 << power.min(Bits::MAX_WIDTH.ilog2() as usize);
            let moved = |at: usize| {
                let from = if op == Shl { at.checked_sub(distance) } else { Some(at + distance) };
                from.and_then(|from| word.get(from).copied()).unwrap_or(filler)
            };
            word = self.either(is_set, &(0..a.len()).map(moved).collect::<Word>(), &word)?;
        }
        Some(word)
    }

    fn product(&mut self, a: &[Edge], b: &[Edge]) -> Option<Word> {
        let (few, many) = if variety(a) < variety(b) { (a, b) } else { (b, a) };
        if variety(few) > MAX_FACTOR_BITS {
            return None;
        }
        let mut total = vec![Edge::FALSE; a.len()];
        for (at, &is_set) in few.iter().enumerate().filter(|it| *it.1 != Edge::FALSE) {
            let more = self.sum(&total[at..], many, false)?;
            let high = self.either(is_set, &more, &total[at..])?;
            total[at..].copy_from_slice(&high);
        }
        Some(total)
    }

    /// Computes a primitive that has no circuit on every value that its operands can have.
    fn tabulate(
        &mut self,
        op: Primitive,
        args: &[Word],
        width: usize,
        depth: u32,
        done: &mut FxHashMap<Vec<Word>, Word>,
    ) -> Option<Word> {
        if let Some(values) = args.iter().map(|it| known(it)).collect::<Option<Vec<Bits>>>() {
            return Some(constant(Term::build(op, width as u32, &values)));
        } else if let Some(word) = done.get(args) {
            return Some(word.clone());
        } else if depth == MAX_TABLE_BITS {
            return None;
        }
        let level = args.iter().flatten().map(|&bit| self.level(bit)).min()?;
        let mut branch = |side: usize| {
            let rest =
                |word: &Word| word.iter().map(|&bit| self.branches(bit, level)[side]).collect();
            self.tabulate(op, &args.iter().map(rest).collect::<Vec<_>>(), width, depth + 1, done)
        };
        let [clear, set] = [branch(0)?, branch(1)?];
        let word =
            self.bitwise(&clear, &set, |nodes, clear, set| nodes.node(level, [clear, set]))?;
        done.insert(args.to_vec(), word.clone());
        Some(word)
    }
}
