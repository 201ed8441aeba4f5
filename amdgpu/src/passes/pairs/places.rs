//! Predicts which VGPRs can be the two halves of a pair without a copy. It takes code on virtual
//! registers, and groups those that copies link, as the allocator will try to. It then gives out
//! places in pairs to the groups that have none yet.

use crate::passes::liveness::virtual_copy;
use crate::target::mir::{Bank, Reg, Unit, VirtualFunction, units};

/// Where a group of registers is in its aligned pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) is_high: bool,
    /// The group in the other half, if there is one.
    pub(super) partner: Option<Unit>,
}

pub(super) struct Places {
    /// By register: its group, which is named by one of its members.
    groups: Vec<Unit>,
    /// By group.
    places: Vec<Option<Place>>,
    /// The groups that have been given a place since the last [`Places::commit`].
    tentative: Vec<Unit>,
}

fn root(parents: &mut [Unit], mut unit: Unit) -> Unit {
    while parents[unit as usize] != unit {
        parents[unit as usize] = parents[parents[unit as usize] as usize];
        unit = parents[unit as usize];
    }
    unit
}

impl Places {
    pub(super) fn new(code: &VirtualFunction) -> Places {
        let count = code.units[Bank::Vector];
        let insts = || code.function.blocks.iter().flat_map(|block| &block.insts);
        let mut parents: Vec<Unit> = (0..count).collect();
        for (to, from) in insts().filter_map(|inst| virtual_copy(inst, Bank::Vector)) {
            for (to, from) in units(to).zip(units(from)) {
                let [to, from] = [to, from].map(|unit| root(&mut parents, unit as Unit));
                parents[to as usize] = from;
            }
        }
        let groups = (0..count).map(|unit| root(&mut parents, unit)).collect();
        let mut places =
            Places { groups, places: vec![None; count as usize], tentative: Vec::new() };
        let regs = insts().flat_map(|inst| inst.defs.iter().copied().chain(inst.used_regs()));
        for tuple in regs.filter(|&reg| Bank::of_virtual(reg) == Some(Bank::Vector)) {
            for low in (tuple.index..tuple.end() - 1).step_by(2) {
                let pair = [low, low + 1].map(|unit| places.groups[unit as usize]);
                for (half, group) in pair.into_iter().enumerate() {
                    let place = Place { is_high: half == 1, partner: Some(pair[1 - half]) };
                    places.places[group as usize].get_or_insert(place);
                }
            }
        }
        places
    }

    fn group(&self, reg: Reg) -> Unit {
        self.groups[reg.index as usize]
    }

    pub(super) fn of(&self, reg: Reg) -> Option<Place> {
        self.places[self.group(reg) as usize]
    }

    fn set(&mut self, group: Unit, place: Place) {
        self.places[group as usize] = Some(place);
        self.tentative.push(group);
    }

    /// Puts two registers in one pair, unless either has another place. Says whether the first is
    /// in the high half.
    pub(super) fn pair(&mut self, first: Reg, second: Reg) -> Option<bool> {
        let [own, other] = [first, second].map(|reg| self.group(reg));
        match (self.of(first), self.of(second)) {
            _ if own == other => None,
            (Some(Place { is_high, partner }), Some(theirs)) => {
                (partner == Some(other) && theirs.is_high != is_high).then_some(is_high)
            }
            (None, None) => {
                self.set(own, Place { is_high: false, partner: Some(other) });
                self.set(other, Place { is_high: true, partner: Some(own) });
                Some(false)
            }
            _ => None,
        }
    }

    /// Gives a register a pair to itself, unless it shares one.
    pub(super) fn alone(&mut self, reg: Reg) -> Option<()> {
        match self.of(reg) {
            None => self.set(self.group(reg), Place { is_high: false, partner: None }),
            Some(place) if place.partner.is_some() => return None,
            Some(_) => {}
        }
        Some(())
    }

    /// Takes back the tentative places, and says how many there were.
    pub(super) fn undo(&mut self) -> usize {
        let count = self.tentative.len();
        self.tentative.drain(..).for_each(|group| self.places[group as usize] = None);
        count
    }

    pub(super) fn commit(&mut self) {
        self.tentative.clear();
    }
}
