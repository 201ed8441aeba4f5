//! Follows the loads that go straight to LDS, for the pass that inserts waits. They have no register
//! to wait on. This takes what the program says of them, and gives the count that `vmcnt` must reach.

use crate::target::mir::{Counts, Tracking};

/// A wait for an older mark is one for the oldest of these.
const MARKS: usize = 14;
const LATEST: usize = 0;
const ORDERED: usize = 1;
const NEWEST_MARK: usize = 2;

/// How many vector accesses have been issued, at the least, since each of some loads: the latest, the
/// last that later accesses must see, and the last before each mark. It is [`Counts::ANY`] for one that
/// is complete.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Copies([u8; NEWEST_MARK + MARKS]);

impl Copies {
    pub(super) const NONE: Copies = Copies([Counts::ANY; NEWEST_MARK + MARKS]);

    /// Counts a vector access, but no further than `limit`.
    pub(super) fn count_access(&mut self, limit: u8) {
        let outstanding = self.0.iter_mut().filter(|later| **later != Counts::ANY);
        outstanding.for_each(|later| *later = limit.min(*later + 1));
    }

    pub(super) fn issue(&mut self) {
        self.0[LATEST] = 0;
    }

    /// Notes a wait that leaves so many accesses outstanding.
    pub(super) fn wait(&mut self, count: u8) {
        self.0.iter_mut().filter(|later| **later >= count).for_each(|later| *later = Counts::ANY);
    }

    /// The count that an access to LDS waits for.
    pub(super) fn ordered(&self) -> u8 {
        self.0[ORDERED]
    }

    /// Gives the count to wait for.
    pub(super) fn track(&mut self, tracking: Tracking) -> u8 {
        match tracking {
            Tracking::Order => self.0[ORDERED] = self.0[LATEST],
            Tracking::Mark => {
                self.0[NEWEST_MARK..].rotate_right(1);
                self.0[NEWEST_MARK] = self.0[LATEST];
            }
            Tracking::Await(spared) => {
                return self.0[NEWEST_MARK + usize::from(spared).min(MARKS - 1)];
            }
        }
        Counts::ANY
    }

    pub(super) fn merge(&mut self, other: &Copies) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = other.min(*own));
    }
}
