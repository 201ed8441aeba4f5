//! Chooses the instructions for one group of accesses. It takes the members' byte ranges and the
//! sizes and alignments that their kind of memory allows, and gives as few transfers as it can that
//! cover them.

use smallvec::SmallVec;

use super::groups::{Member, Span};
use crate::target::mir::PairOffsets;

/// What one instruction can move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Each size in bytes with the alignment that it needs, from the smallest up.
    pub(super) sizes: &'static [(i64, u64)],
    /// Bytes between wanted ones may be moved too.
    pub(super) spans_gaps: bool,
    /// The bytes after the last wanted one may be moved too, up to an aligned boundary, since they
    /// lie in the same page.
    pub(super) rounds_up: bool,
    /// Any byte below this offset may be read, wanted or not.
    pub(super) readable_end: i64,
    /// Two aligned dwords or pairs of dwords may go together, if they are near.
    pub(super) has_pairs: bool,
}

impl Limits {
    pub(super) const fn exact(sizes: &'static [(i64, u64)]) -> Limits {
        Limits {
            sizes,
            spans_gaps: false,
            rounds_up: false,
            readable_end: i64::MIN,
            has_pairs: false,
        }
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub(super) first: Span,
    /// The other half of a pair.
    pub(super) second: Option<Span>,
}

impl Transfer {
    pub(super) fn spans(&self) -> impl Iterator<Item = Span> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    pub(super) fn overlaps(&self, span: Span) -> bool {
        self.spans().any(|own| own.overlaps(span))
    }
}

/// Chooses the transfers that cover all the members, which must be sorted by offset. If the
/// smallest size is a dword, at least one member must be aligned to a dword.
pub(super) fn cover(members: &[Member], limits: &Limits) -> SmallVec<[Transfer; 4]> {
    let mut wanted = SmallVec::<[Span; 8]>::new();
    for member in members {
        match wanted.last_mut() {
            Some(last) if member.span.start <= last.end => last.end = last.end.max(member.span.end),
            _ => wanted.push(member.span),
        }
    }
    let Some(anchor) = members.iter().max_by_key(|member| member.align) else {
        return SmallVec::new();
    };
    let (mut transfers, mut covered) = (SmallVec::<[Transfer; 4]>::new(), i64::MIN);
    for (index, run) in wanted.iter().enumerate() {
        while covered < run.end {
            let span = next_span(anchor, &wanted[index..], covered.max(run.start), limits);
            covered = span.end;
            match transfers.last_mut() {
                Some(last)
                    if limits.has_pairs
                        && anchor.align_at(span.start).bytes() >= 4
                        && last.second.is_none()
                        && pair_offsets(last.first, span, last.first.start).is_some() =>
                {
                    last.second = Some(span);
                }
                _ => transfers.push(Transfer { first: span, second: None }),
            }
        }
    }
    transfers
}

/// Chooses the next transfer. Among the legal spans that hold the byte at `start`, it takes one
/// that covers the wanted bytes furthest, and the smallest of those.
fn next_span(anchor: &Member, wanted: &[Span], mut start: i64, limits: &Limits) -> Span {
    let (least, least_align) = limits.sizes[0];
    while anchor.align_at(start).bytes() < least_align {
        start -= 1;
    }
    let align = anchor.align_at(start).bytes();
    let (mut best, mut best_reach) = (Span::new(start, least), start + least);
    for &(size, _) in limits.sizes[1..].iter().filter(|(_, needed)| *needed <= align) {
        let span = Span::new(start, size);
        let inside = wanted.iter().take_while(|run| run.start < span.end);
        let reach = inside.last().map_or(start, |run| run.end.min(span.end));
        let is_allowed = span.end <= wanted[0].end
            || limits.spans_gaps && span.end - reach < least
            || limits.rounds_up && size as u64 <= align
            || span.end <= limits.readable_end;
        if is_allowed && reach > best_reach {
            (best, best_reach) = (span, reach);
        }
    }
    best
}

/// The `offsets` operand that reaches both spans from the address at `base`.
pub(super) fn pair_offsets(first: Span, second: Span, base: i64) -> Option<u32> {
    let size = Some(first.size()).filter(|&size| size == second.size() && matches!(size, 4 | 8))?;
    let with_stride = |is_strided: bool| {
        let stride = size * i64::from(PairOffsets::unit(is_strided));
        let count = |span: Span| {
            let distance = Some(span.start - base).filter(|distance| distance % stride == 0)?;
            u8::try_from(distance / stride).ok()
        };
        Some(PairOffsets { first: count(first)?, second: count(second)?, is_strided }.bits())
    };
    [false, true].into_iter().find_map(with_stride)
}
