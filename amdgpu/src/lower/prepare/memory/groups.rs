//! Finds the accesses of a block that may be merged: those with the same base address and no
//! conflicting access in between. It takes the loads and stores in order, and assigns each to a
//! group. A group's loads can all move up to the first one, and its stores down to the last.

use eggfold_engine::ir::{Align, Position, ValueId};
use eggfold_engine::op::Flags;
use smallvec::SmallVec;

use crate::lower::prepare::provenance::Origin;
use crate::target::mir::Policy;

/// These two bound the work for each access.
const MOST_OPEN: usize = 16;
const MOST_MEMBERS: usize = 64;

/// A run of bytes, counted from a base address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) end: i64,
}

impl Span {
    pub(super) fn new(start: i64, size: i64) -> Span {
        Span { start, end: start + size }
    }

    pub(super) fn size(self) -> i64 {
        self.end - self.start
    }

    pub(super) fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub(super) fn intersection(self, other: Span) -> Span {
        Span { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) id: ValueId,
    pub(super) span: Span,
    pub(super) align: Align,
    /// The flags of the addition `base + offset`: `nuw`, and with that perhaps `inbounds`.
    pub(super) flags: Flags,
}

impl Member {
    /// The alignment of `base + offset` that follows from this member's own alignment.
    pub(super) fn align_at(&self, offset: i64) -> Align {
        self.align.at_offset((offset - self.span.start) as u64)
    }
}

/// What the members of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    pub(super) base: ValueId,
    pub(super) origin: Origin,
    pub(super) is_store: bool,
    /// Nothing can have written what is loaded.
    pub(super) is_unwritten: bool,
    pub(super) policy: Policy,
    /// For volatile accesses, the one instruction that they are lanes of.
    pub(super) source: Position,
}

#[derive(Debug)]
pub(super) struct Group {
    pub(super) key: Key,
    pub(super) members: SmallVec<[Member; 4]>,
    /// What was stored through the same base since the first load.
    written: SmallVec<[Span; 2]>,
}

impl Group {
    pub(super) fn new(key: Key) -> Group {
        Group { key, members: SmallVec::new(), written: SmallVec::new() }
    }

    fn overlaps(&self, span: Span) -> bool {
        self.members.iter().any(|member| member.span.overlaps(span))
    }
}

/// How a load or a store is to be emitted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Treatment {
    Grouped {
        group: usize,
        member: Member,
    },
    /// The load reads what this store wrote, so it takes the stored value and touches no memory.
    Forwarded(ValueId),
}

#[derive(Default)]
pub(super) struct Grouper {
    pub(super) groups: Vec<Group>,
    /// The groups that may still grow, oldest first.
    open: Vec<usize>,
}

impl Grouper {
    /// No access moves across this point.
    pub(super) fn close_all(&mut self) {
        self.open.clear();
    }

    /// No access moves across one that is in no group, if they may conflict.
    pub(super) fn pass(&mut self, origin: Origin, is_store: bool) {
        self.close_ordered();
        self.open.retain(|&index| {
            let key = self.groups[index].key;
            !((is_store || key.is_store) && key.origin.may_alias(origin))
        });
    }

    pub(super) fn load(&mut self, key: Key, member: Member) -> Treatment {
        self.close_ordered();
        let is_same = |(origin, store): &(Origin, &Member)| {
            *origin == key.origin && store.span == member.span
        };
        if let Some((_, store)) = self.open_stores(key.base).find(is_same) {
            return Treatment::Forwarded(store.id);
        }
        self.open.retain(|&index| {
            let group = &self.groups[index];
            let is_stale =
                group.key == key && group.written.iter().any(|span| span.overlaps(member.span));
            !(is_stale
                || group.key.is_store && !key.is_unwritten && conflicts(group, key, member.span))
        });
        let known = self.groups.len();
        let treatment = self.join(key, member);
        if self.groups.len() > known {
            // The stores of an open group are emitted at its last member, so they may yet move
            // below this load.
            self.groups[known].written =
                self.open_stores(key.base).map(|(_, store)| store.span).collect();
        }
        treatment
    }

    /// Adds a store. If it overwrites an earlier store of its group that nothing has read, that one
    /// is dead and is dropped.
    pub(super) fn store(&mut self, key: Key, member: Member) -> Treatment {
        self.close_ordered();
        self.open.retain(|&index| {
            let group = &mut self.groups[index];
            if group.key == key {
                group.members.retain(|earlier| earlier.span != member.span);
            }
            if group.key.is_store {
                !conflicts(group, key, member.span)
            } else if group.key.base == key.base && group.written.len() < MOST_MEMBERS {
                group.written.push(member.span);
                true
            } else {
                !group.key.origin.may_alias(key.origin)
            }
        });
        self.join(key, member)
    }

    /// Adds a volatile or atomic access. It is merged only with the other lanes of the same
    /// volatile vector access.
    pub(super) fn ordered(&mut self, key: Key, member: Member) -> Treatment {
        self.open.retain(|&index| {
            let group = &self.groups[index];
            let follows =
                group.members.last().is_some_and(|last| last.span.end == member.span.start);
            group.key == key && key.source != Position::UNKNOWN && follows
        });
        self.join(key, member)
    }

    fn open_stores(&self, base: ValueId) -> impl Iterator<Item = (Origin, &Member)> {
        let groups = self.open.iter().map(|&index| &self.groups[index]);
        let stores = groups.filter(move |group| group.key.is_store && group.key.base == base);
        stores.flat_map(|group| group.members.iter().map(|member| (group.key.origin, member)))
    }

    /// A volatile or atomic access closes all other groups. Its own group is closed here, by
    /// whatever access comes next.
    fn close_ordered(&mut self) {
        self.open.pop_if(|index| self.groups[*index].key.policy.has(Policy::VOLATILE));
    }

    fn join(&mut self, key: Key, member: Member) -> Treatment {
        let fits = |&index: &usize| self.groups[index].key == key;
        let group = self.open.iter().copied().find(fits).unwrap_or_else(|| {
            if self.open.len() == MOST_OPEN {
                self.open.remove(0);
            }
            self.open.push(self.groups.len());
            self.groups.push(Group::new(key));
            self.groups.len() - 1
        });
        self.groups[group].members.push(member);
        if self.groups[group].members.len() == MOST_MEMBERS {
            self.open.retain(|&index| index != group);
        }
        Treatment::Grouped { group, member }
    }
}

fn conflicts(group: &Group, key: Key, span: Span) -> bool {
    if group.key.base == key.base {
        group.overlaps(span)
    } else {
        group.key.origin.may_alias(key.origin)
    }
}
