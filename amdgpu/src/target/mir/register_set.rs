//! Sets of the physical registers of one bank, as bit masks. The table of banks and the allocator
//! use them to say which registers are free.

use std::ops::Range;

use super::Reg;

/// A set of physical registers of one bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet([u64; 4]);

impl RegisterSet {
    /// No bank has more registers than this.
    pub(crate) const CAPACITY: u32 = 256;
    pub(crate) const ALL: RegisterSet = RegisterSet([u64::MAX; 4]);

    /// The registers of a run.
    pub(crate) const fn of(reg: Reg) -> RegisterSet {
        RegisterSet::range(reg.index..reg.end())
    }

    pub(crate) const fn range(range: Range<u32>) -> RegisterSet {
        RegisterSet::ranges(&[range])
    }

    pub(crate) const fn ranges(ranges: &[Range<u32>]) -> RegisterSet {
        /// The bits of a word that stand for registers from `index` on.
        const fn from(index: u32, word: usize) -> u64 {
            u64::MAX.unbounded_shl(index.saturating_sub(64 * word as u32))
        }
        let [first, rest @ ..] = ranges else { return RegisterSet([0; 4]) };
        let (mut set, mut word) = (RegisterSet::ranges(rest), 0);
        while word < set.0.len() {
            set.0[word] |= from(first.start, word) & !from(first.end, word);
            word += 1;
        }
        set
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: u32) {
        self.0[index as usize / 64 % 4] |= 1 << (index % 64);
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        self.0.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn union(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(crate) fn intersection(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline]
    pub(crate) fn without(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(crate) fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The members, lowest first.
    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = u32> {
        let (mut words, mut number) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(number)? == 0 {
                number += 1;
            }
            let lowest = words[number].trailing_zeros();
            words[number] &= words[number] - 1;
            Some(number as u32 * 64 + lowest)
        })
    }
}
