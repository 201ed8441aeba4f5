//! The members of structs and arrays.
//!
//! An arm can tell apart only the members that it names. So an aggregate has one slot for each op of
//! the arm that names a member, and one more for all the others. Two ops with the same index use the
//! slot of the first. Each slot has room for any value of the arm.

use super::{Value, lane, pick};
use crate::op::Scalar;
use crate::semantics::Bits;

/// For each slot up to an op's own, whether the op uses it. `indices` end with the op's own.
fn uses(indices: &[Bits]) -> impl Iterator<Item = Bits> {
    let (own, mut is_open) = (indices[indices.len() - 1], Bits::TRUE);
    indices.iter().map(move |index| {
        let is_used = is_open & index.equals(own);
        is_open = is_open & !is_used;
        is_used
    })
}

/// `count` lanes that are `like` one given. A slot has `room` lanes.
pub(in crate::prove) fn extract(
    aggregate: &[Scalar],
    room: usize,
    indices: &[Bits],
    like: Scalar,
    count: usize,
) -> Value {
    let read = |at: usize| {
        let slots = aggregate.chunks(room).map(|slot| lane(slot, at)).zip(uses(indices));
        let found = slots.fold(aggregate[0], |rest, (slot, is_used)| pick(is_used, slot, rest));
        Scalar { ty: like.ty, bits: found.bits.zext(like.bits.width()), ..found }
    };
    (0..count).map(read).collect()
}

/// The aggregate with a member replaced. What the member has no need of in its slot stays as it was.
pub(in crate::prove) fn insert(
    aggregate: &[Scalar],
    room: usize,
    indices: &[Bits],
    member: &[Scalar],
) -> Value {
    let mut after = Value::from_slice(aggregate);
    for (slot, is_used) in after.chunks_mut(room).zip(uses(indices)) {
        for (old, new) in slot.iter_mut().zip(member) {
            let (width, used) = (old.bits.width(), new.bits.width());
            let bits = if used >= width {
                new.bits.zext(width)
            } else {
                old.bits.extract(used, width - used).concat(new.bits)
            };
            *old = pick(is_used, Scalar { ty: old.ty, bits, poison: new.poison }, *old);
        }
    }
    after
}
