//! The meanings of the generic ops that are no function of one lane's bits: those that move lanes,
//! and those on pointers, memory and aggregates.
//!
//! Each takes whole values, known or symbolic, and gives a whole value. So they serve the solver and
//! the built-in checker alike.

pub(super) mod aggregates;
pub(super) mod memory;
pub(super) mod pointers;
pub(super) mod vectors;

use smallvec::SmallVec;

use crate::op::Scalar;
use crate::semantics::Bits;

/// The lanes of a value. A scalar has one, and so has a vector for which one lane stands.
pub(super) type Value = SmallVec<[Scalar; 1]>;

/// A lane of a value. A scalar stands beside every lane of a vector.
pub(super) fn lane(value: &[Scalar], index: usize) -> Scalar {
    value[index % value.len()]
}

pub(super) fn pick(condition: Bits, then: Scalar, otherwise: Scalar) -> Scalar {
    let bits = condition.select(then.bits, otherwise.bits);
    Scalar { ty: then.ty, bits, poison: condition.select(then.poison, otherwise.poison) }
}

fn poison_if(condition: Bits, lane: Scalar) -> Scalar {
    Scalar { poison: lane.poison | condition, ..lane }
}

/// Reads `count` lanes of `width` bits from a row of others, least significant first. A lane is poison
/// if any that it has bits of is.
fn regroup(from: &[Scalar], like: Scalar, count: usize) -> Value {
    let (each, width) = (from[0].bits.width(), like.bits.width());
    let read = |index: u32| {
        let (low, end) = (index * width, (index + 1) * width);
        let pieces = (low / each..end.div_ceil(each)).map(|at| {
            let (source, first) = (from[at as usize], low.max(at * each));
            let bits = source.bits.extract(first - at * each, end.min((at + 1) * each) - first);
            Scalar { bits, poison: source.poison, ..like }
        });
        let join = |low: Scalar, high: Scalar| {
            poison_if(high.poison, Scalar { bits: high.bits.concat(low.bits), ..low })
        };
        pieces.reduce(join).unwrap_or(like)
    };
    (0..count as u32).map(read).collect()
}
