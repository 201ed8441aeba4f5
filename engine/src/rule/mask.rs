//! The mask of a `shufflevector`, as a guard reads it and a `const` block computes it.

use crate::semantics::{Bits, IntoBits};

/// For each lane of a shuffle's result, which lane of its two operands that is, or else poison.
///
/// [`Matched::mask`](super::Matched::mask) reads one, and a `const` block may give one. Its entries are
/// 32 bits wide and may be symbolic, so a rule that uses it can still be proved.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::prelude::*;
///
/// let reversal = ShuffleMask::from_fn(4, |lane| 3 - lane);
/// let twice = reversal.map(|index| reversal.get(index));
/// assert!(twice.all(|lane, index| index.equals(lane)).is_true());
/// ```
#[derive(Clone, Debug)]
pub struct ShuffleMask(pub(crate) Box<[Bits]>);

impl ShuffleMask {
    /// The entry of a lane that is poison.
    pub const POISON: Bits = Bits::ones(32);

    /// The mask with so many lanes whose entry for each is `index(lane)`.
    pub fn from_fn<T: IntoBits>(lanes: u32, mut index: impl FnMut(u32) -> T) -> ShuffleMask {
        ShuffleMask((0..lanes).map(|lane| index(lane).into_bits(32).zext(32)).collect())
    }

    /// The number of its lanes.
    pub fn lanes(&self) -> u32 {
        self.0.len() as u32
    }

    /// The entry of a lane, or [`ShuffleMask::POISON`] if it has no such lane.
    pub fn get(&self, lane: impl IntoBits) -> Bits {
        let lane = lane.into_bits(32);
        let lane = lane.zext(lane.width().max(32));
        let entries = self.0.iter().enumerate();
        entries.fold(ShuffleMask::POISON, |rest, (at, &index)| lane.equals(at).select(index, rest))
    }

    /// The mask with each entry changed. Those that are poison stay so.
    pub fn map<T: IntoBits>(&self, mut change: impl FnMut(Bits) -> T) -> ShuffleMask {
        ShuffleMask::from_fn(self.lanes(), |lane| {
            let index = self.0[lane as usize];
            is_poison(index).select(index, change(index).into_bits(32).zext(32))
        })
    }

    /// Whether `test(lane, entry)` holds of each lane that is not poison.
    pub fn all(&self, mut test: impl FnMut(u32, Bits) -> Bits) -> Bits {
        let each = (0..).zip(&self.0).map(|(lane, &index)| is_poison(index) | test(lane, index));
        each.fold(Bits::TRUE, |all, it| all & it)
    }

    /// Whether any lane is poison.
    pub fn has_poison(&self) -> Bits {
        self.0.iter().fold(Bits::FALSE, |any, &index| any | is_poison(index))
    }
}

fn is_poison(index: Bits) -> Bits {
    index.equals(ShuffleMask::POISON)
}
