//! Sets of the blocks in which lanes may be waiting, each block named by its position in the
//! layout.
//!
//! The plan keeps one set for every block, and in deeply nested code copying them would take
//! quadratic time. So a set is an immutable sorted list, and a union shares the tail of its inputs.

use smallvec::SmallVec;

/// A handle to one of the sets that a [`Sets`] stores. The default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Waiting(Option<u32>);

/// Lists in rising order, none of which ever changes.
#[derive(Default)]
pub(super) struct Sets {
    links: Vec<(u32, Waiting)>,
}

impl Sets {
    /// The first position, and the rest.
    pub(super) fn split(&self, set: Waiting) -> Option<(u32, Waiting)> {
        set.0.map(|link| self.links[link as usize])
    }

    pub(super) fn with(&mut self, set: Waiting, position: u32) -> Waiting {
        let alone = self.link(position, Waiting::default());
        self.union(set, alone)
    }

    /// Gives `set` itself if `other` adds nothing to it.
    pub(super) fn union(&mut self, set: Waiting, other: Waiting) -> Waiting {
        let (mut a, mut b, mut has_news) = (set, other, false);
        let mut front = SmallVec::<[u32; 8]>::new();
        while a != b
            && let Some(((x, after_x), (y, after_y))) = self.split(a).zip(self.split(b))
        {
            front.push(x.min(y));
            has_news |= y < x;
            (a, b) = (if x <= y { after_x } else { a }, if y <= x { after_y } else { b });
        }
        let rest = if a.0.is_some() { a } else { b };
        if !has_news && rest == a {
            return set;
        }
        front.into_iter().rev().fold(rest, |rest, position| self.link(position, rest))
    }

    fn link(&mut self, position: u32, rest: Waiting) -> Waiting {
        self.links.push((position, rest));
        Waiting(Some(self.links.len() as u32 - 1))
    }
}
