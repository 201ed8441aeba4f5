//! Writes an affine value as a polynomial in the loop's counters and invariants. Two values that
//! differ by a constant then show it, and the step of each can be read off.

use std::collections::BTreeMap;

use eggfold_engine::ir::{Body, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::ops::{mul, sext, shl, sub, trunc, zext};
use smallvec::{SmallVec, smallvec};

use super::affine::Affines;

/// How a dword becomes a pair, if it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extension {
    None,
    Signed,
    Unsigned,
}

impl Extension {
    /// That which an instruction applies to its operand, if it is one.
    pub(super) fn of(body: &Body, id: ValueId, affines: &Affines) -> Option<Extension> {
        let value = &body[id];
        let is_signed =
            || affines.values.get(&value.operands[0]).is_some_and(|it| it.is_exact_signed);
        match value.op()? {
            op if op == sext::OP => Some(Extension::Signed),
            op if op != zext::OP => None,
            _ if value.flags.contains(Flags::NNEG) && is_signed() => Some(Extension::Signed),
            _ => Some(Extension::Unsigned),
        }
    }
}

/// A counter or an invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Factor {
    pub(super) value: ValueId,
    pub(super) extension: Extension,
}

/// Sorted factors.
pub(super) type Product = SmallVec<[Factor; 2]>;

/// The coefficient of each product, modulo `2^64`. The constant is that of the empty product.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Polynomial(pub(super) BTreeMap<Product, u64>);

impl Polynomial {
    pub(super) fn of(
        body: &Body,
        id: ValueId,
        extension: Extension,
        affines: &Affines,
    ) -> Polynomial {
        let value = &body[id];
        if let Some(bits) = value.bits() {
            let spare =
                if extension == Extension::Signed { 64 - value.ty.scalar_bits() } else { 0 };
            return Polynomial::monomial(
                Product::new(),
                (((bits as i64) << spare) >> spare) as u64,
            );
        } else if !affines.varies(id) || affines.counters.contains_key(&id) {
            return Polynomial::monomial(smallvec![Factor { value: id, extension }], 1);
        }
        let extension = Extension::of(body, id, affines).unwrap_or(extension);
        let operand =
            |index: usize| Polynomial::of(body, value.operands[index], extension, affines);
        let constant = |constant: u64| Polynomial::monomial(Product::new(), constant);
        match value.op() {
            Some(op) if [sext::OP, zext::OP, trunc::OP].contains(&op) => operand(0),
            Some(op) if op == mul::OP => operand(0).times(&operand(1)),
            Some(op) if op == shl::OP => {
                operand(0).times(&constant(1 << body[value.operands[1]].bits().unwrap_or(0)))
            }
            Some(op) if op == sub::OP => operand(0).plus(operand(1).times(&constant(u64::MAX))),
            _ => operand(0).plus(operand(1)),
        }
    }

    fn monomial(product: Product, coefficient: u64) -> Polynomial {
        Polynomial([(product, coefficient)].into_iter().filter(|term| term.1 != 0).collect())
    }

    fn plus(mut self, other: Polynomial) -> Polynomial {
        for (product, coefficient) in other.0 {
            let sum = self.0.remove(&product).unwrap_or(0).wrapping_add(coefficient);
            self.0.extend((sum != 0).then_some((product, sum)));
        }
        self
    }

    fn times(&self, other: &Polynomial) -> Polynomial {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        let terms = pairs.map(|((left, a), (right, b))| {
            let mut product: Product = left.iter().chain(right).copied().collect();
            product.sort_unstable();
            Polynomial::monomial(product, a.wrapping_mul(*b))
        });
        terms.fold(Polynomial::default(), Polynomial::plus)
    }

    /// Takes the constant out, and gives it.
    pub(super) fn take_constant(&mut self) -> u64 {
        self.0.remove(&Product::new()).unwrap_or(0)
    }

    /// By how much it grows in an iteration. No product has more than one counter.
    pub(super) fn step(&self, body: &Body, affines: &Affines) -> Polynomial {
        let step = |(product, &coefficient): (&Product, &u64)| {
            let (at, counter) = product
                .iter()
                .enumerate()
                .find_map(|(at, factor)| Some((at, affines.counters.get(&factor.value)?)))?;
            let mut rest = product.clone();
            let step = Polynomial::of(body, counter.step, rest.remove(at).extension, affines);
            Some(step.times(&Polynomial::monomial(rest, coefficient)))
        };
        self.0.iter().filter_map(step).fold(Polynomial::default(), Polynomial::plus)
    }
}
