//! Finds addresses that are a constant apart, however their indices were summed.
//!
//! `p[(i + 1) + j]` is next to `p[i + j]` if no sum wraps. Flags only promise that of a value that
//! is not poison, so an address is counted from another only once that one has been accessed.

use smallvec::SmallVec;

use crate::ir::{Body, ValueId};
use crate::op::{Flags, Op};
use crate::ops;
use crate::semantics::sign_extended;

/// How many ops of one address are looked through.
const MOST_OPS: usize = 8;
/// How many of a block's latest addresses are remembered.
const MOST_ADDRESSES: usize = 32;

/// A multiple of an integer, extended to the width of an address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    value: ValueId,
    /// The flag, `nsw` or `nuw`, that a sum needs if the extension is to be distributed over it. It
    /// is empty if the value is not extended.
    promise: Flags,
    factor: i64,
}

/// An address as a pointer plus terms plus a constant, modulo its width.
pub(super) struct Sum {
    pointer: ValueId,
    terms: SmallVec<[Term; 4]>,
    constant: i64,
}

impl Sum {
    /// Each index comes with its extension and its scale. An address has `width` bits.
    pub(super) fn of(
        body: &Body,
        pointer: ValueId,
        indices: impl Iterator<Item = (ValueId, Op, u64)>,
        width: u32,
    ) -> Sum {
        let term = |(value, extension, scale): (ValueId, Op, u64)| {
            let is_narrow = body[value].ty.scalar_bits() < width;
            let promise = if is_narrow { promise_of(extension) } else { Flags::NONE };
            Term { value, promise, factor: scale as i64 }
        };
        let mut open: SmallVec<[Term; 4]> = indices.map(term).collect();
        let (mut sum, mut ops) = (Sum { pointer, terms: SmallVec::new(), constant: 0 }, 0);
        while let Some(term) = open.pop() {
            if let Some(number) = term.constant(body) {
                sum.constant = sum.constant.wrapping_add(number.wrapping_mul(term.factor));
            } else if ops < MOST_OPS && term.split(body, width, &mut open) {
                ops += 1;
            } else {
                sum.terms.push(term);
            }
        }
        sum.terms.sort_unstable();
        sum
    }
}

fn promise_of(extension: Op) -> Flags {
    if extension == ops::zext::OP { Flags::NUW } else { Flags::NSW }
}

impl Term {
    /// Its value after the extension, without the factor.
    fn constant(self, body: &Body) -> Option<i64> {
        let (bits, width) = (body[self.value].bits()?, body[self.value].ty.scalar_bits());
        Some(if self.promise == Flags::NUW {
            bits as i64
        } else {
            sign_extended(bits, width) as i64
        })
    }

    /// Adds the terms that this one is the sum of, if there are any.
    fn split(self, body: &Body, width: u32, terms: &mut SmallVec<[Term; 4]>) -> bool {
        let value = &body[self.value];
        let Some(op) = value.op() else { return false };
        let part = |index: usize, factor: i64| Term {
            value: value.operands[index],
            factor: self.factor.wrapping_mul(factor),
            ..self
        };
        let is_exact = value.flags.contains(self.promise);
        let is_extension = op == ops::zext::OP || op == ops::sext::OP;
        if op == ops::add::OP && is_exact
            || op == ops::or::OP && value.flags.contains(Flags::DISJOINT)
        {
            terms.extend([part(0, 1), part(1, 1)]);
        } else if op == ops::sub::OP && is_exact {
            terms.extend([part(0, 1), part(1, -1)]);
        } else if op == ops::mul::OP
            && is_exact
            && let Some(factor) = part(1, 1).constant(body)
        {
            terms.push(part(0, factor));
        } else if op == ops::shl::OP
            && is_exact
            && let Some(count @ 0..32) = part(1, 1).constant(body)
        {
            terms.push(part(0, 1 << count));
        } else if is_extension
            && self.promise.is_empty()
            && body[value.operands[0]].ty.scalar_bits() < width
        {
            terms.push(Term { promise: promise_of(op), ..part(0, 1) });
        } else {
            return false;
        }
        true
    }
}

struct Known {
    address: ValueId,
    sum: Sum,
    is_accessed: bool,
}

/// The latest addresses of one block.
#[derive(Default)]
pub(super) struct Neighbours(std::collections::VecDeque<Known>);

impl Neighbours {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn add(&mut self, address: ValueId, sum: Sum) {
        self.0.truncate(MOST_ADDRESSES - 1);
        self.0.push_front(Known { address, sum, is_accessed: false });
    }

    /// Memory was accessed at a constant distance from `address`, so that is not poison.
    pub(super) fn note_access(&mut self, address: ValueId) {
        if let Some(known) = self.0.iter_mut().find(|known| known.address == address) {
            known.is_accessed = true;
        }
    }

    /// An address that was accessed, and how many bytes further on `sum` is.
    pub(super) fn find(&self, sum: &Sum) -> Option<(ValueId, i128)> {
        let is_parallel =
            |known: &&Known| known.sum.pointer == sum.pointer && known.sum.terms == sum.terms;
        let known = self.0.iter().filter(|known| known.is_accessed).find(is_parallel)?;
        Some((known.address, sum.constant.wrapping_sub(known.sum.constant).into()))
    }
}
