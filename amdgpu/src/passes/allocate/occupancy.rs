//! Records which physical registers are in use at each point of the code. Assignment adds the
//! ranges that it places, and asks which registers are taken anywhere in a range.

use std::ops::Range;

use crate::target::mir::RegisterSet;

/// How many entries of one level make an entry of the next.
const FAN_OUT: usize = 8;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The registers that are in use at every slot under this entry, as recorded at this level of
    /// the tree.
    throughout: RegisterSet,
    /// The registers that are in use at some slot under this entry, as recorded at this level or
    /// below.
    somewhere: RegisterSet,
}

/// A segment tree, so that a long range costs little more than a short one.
pub(super) struct Occupancy {
    slots: Vec<RegisterSet>,
    /// Ever coarser.
    levels: Vec<Vec<Entry>>,
}

/// Splits a range of entries in three: the leftover entries at each end, and the entries of the
/// next level that cover the middle.
fn split(range: Range<usize>) -> [Range<usize>; 3] {
    let inner = range.start.div_ceil(FAN_OUT)..range.end / FAN_OUT;
    if inner.is_empty() {
        return [range, 0..0, 0..0];
    }
    [range.start..inner.start * FAN_OUT, inner.end * FAN_OUT..range.end, inner]
}

impl Occupancy {
    pub(super) fn new(slots: usize) -> Occupancy {
        let coarser = |&length: &usize| (length >= FAN_OUT).then(|| length.div_ceil(FAN_OUT));
        let lengths = std::iter::successors(coarser(&slots), coarser);
        Occupancy {
            slots: vec![RegisterSet::default(); slots],
            levels: lengths.map(|length| vec![Entry::default(); length]).collect(),
        }
    }

    pub(super) fn take(&mut self, range: Range<usize>, register: u32) {
        let mut ends = [range.start, range.end - 1];
        let [left, right, mut inner] = split(range);
        for side in [left, right] {
            self.slots[side].iter_mut().for_each(|slot| slot.insert(register));
        }
        for level in &mut self.levels {
            ends = ends.map(|end| end / FAN_OUT);
            ends.iter().for_each(|&end| level[end].somewhere.insert(register));
            if !inner.is_empty() {
                let [left, right, next] = split(inner);
                for index in left.chain(right) {
                    level[index].throughout.insert(register);
                    level[index].somewhere.insert(register);
                }
                inner = next;
            }
        }
    }

    /// The registers that are in use anywhere in a range.
    #[inline]
    pub(super) fn used_in(&self, range: Range<usize>) -> RegisterSet {
        let mut ends = [range.start, range.end - 1];
        let [left, right, mut inner] = split(range);
        let slots = self.slots[left].iter().chain(&self.slots[right]);
        let mut used = slots.fold(RegisterSet::default(), |used, &more| used.union(more));
        for level in &self.levels {
            ends = ends.map(|end| end / FAN_OUT);
            used = used.union(level[ends[0]].throughout).union(level[ends[1]].throughout);
            if !inner.is_empty() {
                let [left, right, next] = split(inner);
                let entries = level[left].iter().chain(&level[right]);
                used = entries.fold(used, |used, entry| used.union(entry.somewhere));
                inner = next;
            }
        }
        used
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_is_in_use_just_where_ranges_overlap() {
        let bounds = [0, 1, 7, 8, 9, 15, 16, 17, 63, 64, 65, 70, 127, 128, 130, 511, 512, 520, 600];
        let ranges = || {
            bounds.iter().flat_map(|&a| bounds.iter().filter(move |&&b| a < b).map(move |&b| a..b))
        };
        for taken in ranges() {
            let mut occupancy = Occupancy::new(600);
            occupancy.take(taken.clone(), 3);
            for asked in ranges() {
                let is_apart = asked.end <= taken.start || taken.end <= asked.start;
                assert_eq!(
                    !occupancy.used_in(asked.clone()).contains(3),
                    is_apart,
                    "{taken:?} and {asked:?}"
                );
            }
        }
    }
}
