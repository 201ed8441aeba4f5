//! The live range of one register of a bundle, called a lane of the bundle (not of a wave). It
//! takes the segments of the virtual registers that are coalesced there, and says whether another
//! lane conflicts with it.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use crate::passes::liveness::{Segment, Slot};

/// A segment whose insertion would shift more than this many entries of the list goes into the
/// `side` map instead.
const MAX_SHIFTED: usize = 64;

/// The segments of one live range. Two of them may overlap only where they hold the same value.
#[derive(Clone, Default)]
pub(super) struct Lane {
    /// Apart and in order.
    list: SmallVec<[Segment; 1]>,
    /// Further segments, by their starts. They do not overlap each other. Only a very long live
    /// range has any.
    #[expect(clippy::box_collection, reason = "there is a lane for each virtual register")]
    side: Option<Box<BTreeMap<Slot, Segment>>>,
}

impl Lane {
    #[inline]
    pub(super) fn new(segments: &[Segment]) -> Lane {
        let list = match *segments {
            [only] => SmallVec::from_buf([only]),
            _ => SmallVec::from_slice(segments),
        };
        Lane { list, side: None }
    }

    /// In no particular order.
    pub(super) fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.list.iter().chain(self.side.iter().flat_map(|side| side.values()))
    }

    /// The same, without the cost of a chain of iterators.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut(&Segment)) {
        self.list.iter().for_each(&mut visit);
        if let Some(side) = &self.side {
            side.values().for_each(visit);
        }
    }

    #[inline]
    pub(super) fn start(&self) -> Option<Slot> {
        let aside = self.side.as_ref().and_then(|side| side.keys().next().copied());
        self.list.first().map(|first| first.start.min(aside.unwrap_or(Slot::MAX)))
    }

    fn len(&self) -> usize {
        self.list.len() + self.side.as_ref().map_or(0, |side| side.len())
    }

    /// Whether the two hold different values at some slot.
    pub(super) fn conflicts(&self, other: &Lane) -> bool {
        let (few, many) = if self.len() < other.len() { (self, other) } else { (other, self) };
        few.segments().any(|&segment| {
            let differs = |other: &Segment| other.value != segment.value;
            many.list[many.overlapping(segment)].iter().any(differs)
                || many.side.as_ref().is_some_and(|side| met_in(side, segment).any(differs))
        })
    }

    pub(super) fn absorb(&mut self, mut other: Lane) {
        if self.len() + MAX_SHIFTED < other.len() {
            std::mem::swap(self, &mut other);
        }
        other.segments().for_each(|&segment| self.add(segment));
    }

    /// The part of the list that overlaps a segment.
    fn overlapping(&self, segment: Segment) -> Range<usize> {
        self.list.partition_point(|known| known.end < segment.start)
            ..self.list.partition_point(|known| known.start <= segment.end)
    }

    fn add(&mut self, segment: Segment) {
        if self.list.last().is_none_or(|last| last.end < segment.start) {
            return self.list.push(segment);
        }
        let met = self.overlapping(segment);
        if self.list.len() - met.end <= MAX_SHIFTED {
            let joined = self.list.drain(met.clone()).fold(segment, join);
            return self.list.insert(met.start, joined);
        }
        let side = self.side.get_or_insert_default();
        let starts: Vec<Slot> = met_in(side, segment).map(|met| met.start).collect();
        let joined = starts.iter().filter_map(|start| side.remove(start)).fold(segment, join);
        side.insert(joined.start, joined);
    }
}

fn met_in(side: &BTreeMap<Slot, Segment>, segment: Segment) -> impl Iterator<Item = &Segment> {
    let earlier = side.range(..=segment.end).rev().map(|(_, known)| known);
    earlier.take_while(move |known| known.end >= segment.start)
}

fn join(segment: Segment, other: Segment) -> Segment {
    Segment { start: segment.start.min(other.start), end: segment.end.max(other.end), ..segment }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_lane_conflicts_just_where_it_holds_another_value() {
        let one = |start, end, value| Lane::new(&[Segment { start, end, value }]);
        let mut lane = Lane::default();
        // Going backwards, most of these would shift the whole list.
        for index in (1..300).rev() {
            lane.absorb(one(10 * index, 10 * index + 3, index));
            lane.absorb(one(10 * index + 2, 10 * index + 5, index));
        }
        assert!(lane.side.is_some());
        assert_eq!(lane.start(), Some(10));
        for slot in 10..3000 {
            assert!(!lane.conflicts(&one(slot, slot, slot / 10)));
            assert_eq!(lane.conflicts(&one(slot, slot, 0)), slot % 10 <= 5, "{slot}");
        }
    }
}
