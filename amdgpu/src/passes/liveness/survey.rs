//! The one pass that liveness makes over the instructions. It takes machine code and a register bank, and
//! lists each read and write of the bank's registers.

use super::blocks::Occurrences;
use super::{Slot, group, virtual_copy};
use crate::target::isa::Format;
use crate::target::mir::{Bank, Inst, Reg, Unit, VirtualFunction, units};
use crate::target::subtarget::Subtarget;

const NO_BLOCK: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    Write,
    /// A write of what another virtual register holds.
    Copy {
        from: Unit,
    },
    /// A load writes so many registers from this one on, at some time before it is waited for. The wait comes at
    /// the first use of any of them, so the unused ones must stay reserved until then.
    Load {
        count: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    /// The physical registers are numbered after the virtual ones.
    pub(super) unit: Unit,
    pub(super) slot: Slot,
    pub(super) kind: Access,
}

pub(super) struct Survey {
    /// In the order of the code. An instruction's reads come before its writes.
    events: Vec<Event>,
    /// By block: its first event and its first slot. One more entry ends the last block.
    firsts: Vec<usize>,
    pub(super) starts: Vec<Slot>,
    /// By virtual register: how many instructions write it, and the one that it is always a copy of, or itself.
    pub(super) definitions: Vec<u32>,
    pub(super) values: Vec<Unit>,
    pub(super) occurrences: Occurrences,
}

impl Survey {
    pub(super) fn new(code: &VirtualFunction, bank: Bank, subtarget: &Subtarget) -> Survey {
        let (blocks, count) = (&code.function.blocks, code.unit_count(bank));
        let mut lister =
            Lister { bank, count: count as Unit, events: Vec::with_capacity(4 * count) };
        let (mut firsts, mut starts) =
            (Vec::with_capacity(blocks.len() + 1), Vec::with_capacity(blocks.len() + 1));
        let mut slot = 0;
        for block in blocks {
            firsts.push(lister.events.len());
            starts.push(slot);
            for inst in &block.insts {
                lister.instruction(inst, slot, subtarget);
                slot += 2;
            }
            // An empty block gets slots too, so that what is live through it has a segment.
            slot += 2;
        }
        firsts.push(lister.events.len());
        starts.push(slot);
        let mut survey = Survey {
            events: lister.events,
            firsts,
            starts,
            definitions: vec![0; count],
            values: (0..count as Unit).collect(),
            occurrences: Occurrences::default(),
        };
        survey.count();
        survey
    }

    pub(super) fn events(&self, block: usize) -> &[Event] {
        &self.events[self.firsts[block]..self.firsts[block + 1]]
    }

    fn count(&mut self) {
        let count = self.definitions.len();
        // By register: the last block to define or need it.
        let (mut seen, mut first_definition) = (vec![[NO_BLOCK; 2]; count], vec![NO_BLOCK; count]);
        let (mut exposed, mut redefined, mut copies) =
            (Vec::with_capacity(count), Vec::new(), Vec::new());
        for (block, events) in (0..).zip(self.firsts.windows(2)) {
            for &Event { unit, kind, .. } in &self.events[events[0]..events[1]] {
                let Some([defined, needed]) = seen.get_mut(unit as usize) else { continue };
                match kind {
                    Access::Read if *defined != block && *needed != block => {
                        *needed = block;
                        exposed.push((unit, (unit, block)));
                        continue;
                    }
                    Access::Read | Access::Load { .. } => continue,
                    Access::Copy { from } => copies.push((unit as usize, from as usize)),
                    Access::Write => {}
                }
                self.definitions[unit as usize] += 1;
                match std::mem::replace(defined, block) {
                    NO_BLOCK => first_definition[unit as usize] = block,
                    last if last != block => redefined.push((unit, block)),
                    _ => {}
                }
            }
        }
        for (to, from) in copies {
            if self.definitions[to] == 1 && self.definitions[from] == 1 {
                self.values[to] = self.values[from];
            }
        }
        exposed.reverse();
        redefined.sort_unstable();
        self.occurrences =
            Occurrences { first_definition, redefined, exposed: group(&exposed, count).1 };
    }
}

struct Lister {
    bank: Bank,
    /// How many virtual registers there are.
    count: Unit,
    events: Vec<Event>,
}

impl Lister {
    /// Accumulator registers hold only spilled values, and are not allocated.
    #[inline]
    fn has(&self, reg: Reg) -> bool {
        Bank::of(reg) == Some(self.bank) && !reg.is_accumulator()
    }

    #[inline]
    fn add(&mut self, reg: Reg, slot: Slot, kind: Access) {
        let first = if reg.is_virtual() { reg.index } else { self.count + reg.index };
        for unit in first..first + Unit::from(reg.count) {
            self.events.push(Event { unit, slot, kind });
        }
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst, read: Slot, subtarget: &Subtarget) {
        for reg in inst.used_regs() {
            if self.has(reg) {
                self.add(reg, read, Access::Read);
            }
        }
        let format = inst.opcode.format();
        if format == Format::Matrix || inst.opcode.is_site() {
            self.late_reads(inst, read + 1);
        }
        for (position, &def) in inst.defs.iter().enumerate().rev() {
            if !self.has(def) {
                continue;
            }
            let slot = read + Slot::from(position > 0 || !inst.clobbers_early(subtarget));
            if let Some((_, from)) = virtual_copy(inst, self.bank) {
                for (unit, from) in units(def).zip(from.index..) {
                    self.events.push(Event {
                        unit: unit as Unit,
                        slot,
                        kind: Access::Copy { from },
                    });
                }
                continue;
            }
            self.add(def, slot, Access::Write);
            if def.count > 1 && def.is_virtual() && format.is_memory() {
                let kind = Access::Load { count: def.count.into() };
                self.events.push(Event { unit: def.index, slot, kind });
            }
        }
    }

    /// A matrix instruction still reads its factors while it writes, and a site may read some of its inputs then.
    #[cold]
    fn late_reads(&mut self, inst: &Inst, slot: Slot) {
        let factors = inst.used_regs().take(if inst.opcode.matrix().is_some() { 2 } else { 0 });
        let kept = inst.late_uses().filter(|&reg| !inst.defs.iter().any(|def| def.overlaps(reg)));
        for reg in factors.chain(kept) {
            if self.has(reg) {
                self.add(reg, slot, Access::Read);
            }
        }
    }
}
