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

/// The entries of the next level that cover the middle of a range, if any do.
#[inline]
fn middle(range: &Range<usize>) -> Option<Range<usize>> {
    Some(range.start.div_ceil(FAN_OUT)..range.end / FAN_OUT).filter(|inner| !inner.is_empty())
}

/// Visits the entries of a range that the next level does not cover, and gives those of that level that do.
#[inline]
fn leftovers(range: Range<usize>, mut visit: impl FnMut(Range<usize>)) -> Option<Range<usize>> {
    let inner = middle(&range);
    match &inner {
        None => visit(range),
        Some(inner) => {
            visit(range.start..inner.start * FAN_OUT);
            visit(inner.end * FAN_OUT..range.end);
        }
    }
    inner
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
        let [mut first, mut last] = [range.start, range.end - 1];
        let mut inner = leftovers(range, |side| {
            self.slots[side].iter_mut().for_each(|slot| slot.insert(register));
        });
        for level in &mut self.levels {
            (first, last) = (first / FAN_OUT, last / FAN_OUT);
            level[first].somewhere.insert(register);
            level[last].somewhere.insert(register);
            let Some(range) = inner else { continue };
            inner = leftovers(range, |side| {
                for entry in &mut level[side] {
                    entry.throughout.insert(register);
                    entry.somewhere.insert(register);
                }
            });
        }
    }

    /// The registers that are in use anywhere in a range.
    pub(super) fn used_in(&self, range: Range<usize>) -> RegisterSet {
        let ([mut first, mut last], mut used) =
            ([range.start, range.end - 1], RegisterSet::default());
        let mut inner = leftovers(range, |side| {
            self.slots[side].iter().for_each(|&slot| used = used.union(slot));
        });
        for level in &self.levels {
            (first, last) = (first / FAN_OUT, last / FAN_OUT);
            used = used.union(level[first].throughout).union(level[last].throughout);
            let Some(range) = inner else { continue };
            inner = leftovers(range, |side| {
                level[side].iter().for_each(|entry| used = used.union(entry.somewhere));
            });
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
