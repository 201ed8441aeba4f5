//! Takes a type apart. Given any type, it lists the scalars that a value of it is made of, its
//! *leaves*, each with its offset in memory.

use smallvec::SmallVec;

use crate::ir::{Type, Types};
use crate::transform::limbs::Wide;

/// A type with more members than this, nested ones included, is not taken apart.
const MOST_MEMBERS: u64 = 1 << 16;

/// One scalar of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leaf {
    /// Its type. It is compound only if that is a type which is merely passed through.
    pub ty: Type,
    /// Where it starts in memory, in bits from the start of the value.
    pub bit_offset: u64,
    /// Its lane, if it is part of a vector.
    pub lane: Option<u32>,
}

/// The scalars of a type, in order, unless there are too many. An integer wider than 128 bits is
/// a row of 32-bit limbs.
pub fn leaves(types: &Types, ty: Type) -> Option<SmallVec<[Leaf; 4]>> {
    let mut found = SmallVec::new();
    let mut pending = SmallVec::<[(Type, u64); 4]>::from_slice(&[(ty, 0)]);
    let mut budget = MOST_MEMBERS;
    while let Some((ty, start)) = pending.pop() {
        if let Some(lanes) = ty.lanes() {
            budget = budget.checked_sub(lanes.into())?;
            let (ty, bits) = (ty.element(), types.bits_of(ty.element()));
            let bit_offset = |lane| start + u64::from(lane) * bits;
            found.extend((0..lanes).map(|lane| Leaf {
                ty,
                bit_offset: bit_offset(lane),
                lane: Some(lane),
            }));
        } else if let Some(wide) = Wide::of(types, ty) {
            budget = budget.checked_sub(wide.limb_count())?;
            let leaf =
                |(ty, offset)| Leaf { ty, bit_offset: start.saturating_add(offset), lane: None };
            found.extend(wide.limbs().map(leaf));
        } else if let Some(count) = types.member_count(ty) {
            budget = budget.checked_sub(count)?;
            for index in (0..count).rev() {
                let (member, offset) = types.member(ty, index)?;
                pending.push((member, start.checked_add(offset.checked_mul(8)?)?));
            }
        } else if ty != Type::VOID {
            found.push(Leaf { ty, bit_offset: start, lane: None });
        }
    }
    Some(found)
}
