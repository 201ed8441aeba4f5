//! Sees through copies. Allocation nearly always gives a copy the register of its source, so the two
//! count as one. This takes the live ranges of the VGPRs, and gives those of the values in them.

use crate::passes::liveness::{Liveness, Ranges, Segment, Slot};

pub(super) struct Values {
    pub(super) liveness: Liveness,
    /// By value: its live ranges, if more than one register holds it.
    shared: Ranges,
    /// By slot: how many values are live.
    pub(super) pressure: Vec<u32>,
}

impl Values {
    pub(super) fn new(liveness: Liveness) -> Values {
        let mut is_shared = vec![false; liveness.segments.len()];
        for (unit, segments) in (0..).zip(liveness.segments.iter()) {
            let copies = segments.iter().filter(|segment| segment.value != unit);
            copies.for_each(|segment| is_shared[segment.value as usize] = true);
        }
        let all = || liveness.segments.all().iter();
        let mut shared: Vec<Segment> =
            all().filter(|segment| is_shared[segment.value as usize]).copied().collect();
        shared.sort_unstable_by_key(|segment| {
            u64::from(segment.value) << 32 | u64::from(segment.start)
        });
        shared.dedup_by(|next, joined| {
            let touches = next.value == joined.value && next.start <= joined.end + 1;
            joined.end = if touches { joined.end.max(next.end) } else { joined.end };
            touches
        });
        let alone = all().filter(|segment| !is_shared[segment.value as usize]);
        let pressure = liveness.pressure(alone.chain(&shared));
        let by_value: Vec<_> = shared.iter().rev().map(|&it| (it.value, it)).collect();
        Values { liveness, shared: Ranges::new(&by_value, is_shared.len()), pressure }
    }

    pub(super) fn peak(&self) -> u32 {
        self.pressure.iter().copied().max().unwrap_or(0)
    }

    /// The value that a register holds at a slot.
    #[inline]
    pub(super) fn of(&self, unit: usize, slot: Slot) -> usize {
        next_from(&self.liveness.segments[unit], slot)
            .map_or(unit, |segment| segment.value as usize)
    }

    /// The live range of a value that covers a slot, or else its next one.
    #[inline]
    pub(super) fn range(&self, value: usize, slot: Slot) -> Option<&Segment> {
        match &self.shared[value] {
            [] => next_from(&self.liveness.segments[value], slot),
            shared => next_from(shared, slot),
        }
    }
}

/// The segment that covers a slot, or else the next.
#[inline]
fn next_from(segments: &[Segment], slot: Slot) -> Option<&Segment> {
    match segments {
        [only] => (only.end >= slot).then_some(only),
        _ => segments.get(segments.partition_point(|segment| segment.end < slot)),
    }
}
