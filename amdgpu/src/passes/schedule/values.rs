//! Sees through copies. Allocation nearly always gives a copy the register of its source, so the two
//! count as one. This takes the live ranges of the VGPRs, and gives those of the values in them.

use crate::passes::liveness::{Liveness, Segment, Slot};
use crate::target::mir::Unit;

pub(super) struct Values {
    pub(super) liveness: Liveness,
    /// By value: whether more than one register holds it.
    is_shared: Vec<bool>,
    /// The live ranges of those values, in order of value and then of place.
    shared: Vec<Segment>,
    /// By slot: how many values are live.
    pub(super) pressure: Vec<u32>,
}

impl Values {
    pub(super) fn new(liveness: Liveness) -> Values {
        let mut is_shared = vec![false; liveness.segments.len()];
        for (unit, segments) in (0..).zip(&liveness.segments) {
            let copies = segments.iter().filter(|segment| segment.value != unit);
            copies.for_each(|segment| is_shared[segment.value as usize] = true);
        }
        let all = || liveness.segments.iter().flatten();
        let mut shared: Vec<Segment> =
            all().filter(|segment| is_shared[segment.value as usize]).copied().collect();
        shared.sort_unstable_by_key(|segment| (segment.value, segment.start));
        shared.dedup_by(|next, joined| {
            let touches = next.value == joined.value && next.start <= joined.end + 1;
            joined.end = if touches { joined.end.max(next.end) } else { joined.end };
            touches
        });
        let alone = all().filter(|segment| !is_shared[segment.value as usize]);
        let pressure = liveness.pressure(alone.chain(&shared));
        Values { liveness, is_shared, shared, pressure }
    }

    pub(super) fn peak(&self) -> u32 {
        self.pressure.iter().copied().max().unwrap_or(0)
    }

    /// The value that a register holds at a slot.
    pub(super) fn of(&self, unit: usize, slot: Slot) -> usize {
        let segments = &self.liveness.segments[unit];
        let found = segments.get(segments.partition_point(|segment| segment.end < slot));
        found.map_or(unit, |segment| segment.value as usize)
    }

    /// The live range of a value that covers a slot, or else its next one.
    pub(super) fn range(&self, value: usize, slot: Slot) -> Option<&Segment> {
        let segments =
            if self.is_shared[value] { &self.shared } else { &self.liveness.segments[value][..] };
        segments.get(segments.partition_point(|it| (it.value, it.end) < (value as Unit, slot)))
    }
}
