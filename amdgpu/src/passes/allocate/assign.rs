//! Gives each bundle its physical registers. It takes the bundles of one bank and the registers
//! that are allowed, and places each where it saves a copy, or else at the lowest free place. It
//! gives up if a bundle fits nowhere, so that the caller can spill.

use smallvec::SmallVec;

use super::bundles::{Bundle, Bundles};
use super::lane::Lane;
use super::occupancy::Occupancy;
use crate::passes::liveness::Liveness;
use crate::passes::{dual_issue, encode};
use crate::target::abi::BankRow;
use crate::target::isa::{Class, Opcode};
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::mir::{Operand, Reg, RegisterSet, Unit};
use crate::target::subtarget::Subtarget;

/// Where a bundle would best start.
#[derive(Clone, Copy, Default)]
struct Wish {
    /// The position at which a copy to or from a physical register would become unnecessary.
    to_save_a_copy: Option<u32>,
    /// It is a lane mask. In `vcc` it would let a vector instruction use its short encoding.
    is_mask: bool,
    /// The addend of the multiply-add that writes it. In the same register, that has a short encoding.
    addend: Option<Unit>,
    /// The result of the instruction before. If one is even and the other odd, the two may issue together.
    neighbour: Option<Unit>,
}

fn wishes(
    code: &VirtualFunction,
    row: &BankRow,
    bundles: &Bundles,
    subtarget: &Subtarget,
) -> Vec<Wish> {
    let bank = row.bank;
    let mut wishes = vec![Wish::default(); bundles.bundles.len()];
    let (pairs, mut unpaired) = (dual_issue::is_possible(subtarget), None);
    let own = |reg: &Reg| reg.file == bank.virtual_file();
    for inst in code.function.blocks.iter().flat_map(|block| &block.insts) {
        if bank == Bank::Vector
            && let Some(def) = inst.defs.first().copied().filter(own)
        {
            let wish = &mut wishes[bundles.place(def.index as usize).0];
            let accumulates = encode::can_accumulate(inst, subtarget);
            if accumulates {
                wish.addend = wish.addend.or(inst.uses[2].reg().filter(own).map(|it| it.index));
            }
            if pairs && (accumulates || dual_issue::is_half(inst.opcode)) {
                let is_read =
                    |unit: &Unit| inst.used_regs().any(|it| own(&it) && it.index == *unit);
                let neighbour = unpaired.filter(|unit| !is_read(unit));
                wish.neighbour = wish.neighbour.or(neighbour);
                unpaired = neighbour.is_none().then_some(def.index);
            } else if inst.opcode != Opcode::COPY {
                unpaired = None;
            }
        }
        if inst.opcode == Opcode::COPY
            && let Operand::Reg(from) = inst.uses[0]
        {
            for (own, other) in [(inst.defs[0], from), (from, inst.defs[0])] {
                if own.file == bank.virtual_file()
                    && other.file == bank.physical_file()
                    && (!other.is_special() || other.overlaps(Reg::VCC))
                {
                    let (root, lane) = bundles.place(own.index as usize);
                    let wish = &mut wishes[root].to_save_a_copy;
                    *wish = wish.or(other.index.checked_sub(lane));
                }
            }
        } else if row.mask_register.is_some()
            && (inst.opcode.writes_carry()
                || (inst.opcode.format().is_valu() && inst.opcode.result_class() == Class::Mask))
            && let Some(mask) = inst.defs.last().filter(|mask| mask.file == bank.virtual_file())
        {
            wishes[bundles.place(mask.index as usize).0].is_mask = true;
        }
    }
    wishes
}

/// A register is passed over for its parity only this far down, where that cannot cost a wave.
const PAIRED_BELOW: u32 = 56;

struct Assigner {
    taken: Occupancy,
    /// The registers that any bundle may have.
    ordinary: RegisterSet,
    /// The registers that a bundle may be given as its preference: the allocatable ones and the
    /// mask register.
    wishable: RegisterSet,
    /// Where the mask register starts.
    mask: Option<u32>,
}

impl Assigner {
    /// The registers that are free whenever a lane is live.
    #[inline]
    fn free(&self, lane: &Lane) -> RegisterSet {
        let mut free = self.wishable;
        lane.for_each(|segment| free = free.without(self.taken.used_in(segment.slots())));
        free
    }

    /// Places a bundle where it prefers to be, if those registers are free. Otherwise it may be
    /// asked to take the lowest free ones, if possible of the other parity than the register `beside`.
    fn place(
        &mut self,
        bundle: &Bundle,
        wish: Option<u32>,
        settles: bool,
        beside: Option<u32>,
    ) -> Option<u32> {
        let (alone, several): ([RegisterSet; 1], SmallVec<[RegisterSet; 4]>);
        let free: &[RegisterSet] = if let [lane] = &bundle.lanes[..] {
            alone = [self.free(lane)];
            &alone
        } else {
            several = bundle.lanes.iter().map(|lane| self.free(lane)).collect();
            &several
        };
        let fits = |&first: &u32| {
            bundle.is_aligned_at(first)
                && (first..).zip(free).all(|(register, free)| free.contains(register))
        };
        let is_ordinary = |&first: &u32| {
            self.ordinary.contains(first) && self.ordinary.contains(first + free.len() as u32 - 1)
        };
        let is_whole = |first: &u32| is_ordinary(first) || Some(*first) == self.mask;
        let places = || free[0].iter().filter(is_ordinary).filter(fits);
        let is_opposite = |first: &u32| beside.is_some_and(|other| (first ^ other) & 1 == 1);
        let opposite = || {
            places()
                .take_while(|&first| beside.is_some() && first < PAIRED_BELOW)
                .take(3)
                .find(is_opposite)
        };
        let lowest = || opposite().or_else(|| places().next());
        let first =
            wish.filter(is_whole).filter(fits).or_else(|| settles.then(lowest).flatten())?;
        for (register, lane) in (first..).zip(&bundle.lanes) {
            lane.for_each(|segment| self.taken.take(segment.slots(), register));
        }
        Some(first)
    }
}

/// The physical register of each virtual one, if all fit.
pub(super) fn assign(
    code: &VirtualFunction,
    row: &BankRow,
    liveness: &Liveness,
    bundles: &Bundles,
    subtarget: &Subtarget,
) -> Option<Vec<u32>> {
    let (ordinary, wishable) = (row.allocatable(), row.assignable());
    let mask = row.mask_register.map(|reg| reg.index);
    let slots = liveness.starts[liveness.starts.len() - 1] as usize;
    let mut assigner = Assigner { taken: Occupancy::new(slots), ordinary, wishable, mask };
    for segment in liveness.fixed.iter().filter(|segment| wishable.contains(segment.value)) {
        assigner.taken.take(segment.slots(), segment.value);
    }

    // Wide bundles are the hardest to fit, so they go first. Those of equal width go in the order
    // in which they become live, which wastes the fewest registers.
    let start = |bundle: &Bundle| bundle.lanes.iter().filter_map(Lane::start).min();
    let live = bundles.bundles.iter().enumerate().filter_map(|(root, bundle)| {
        let key = u64::from(!(bundle.lanes.len() as u32)) << 32 | u64::from(start(bundle)?);
        Some((key, root))
    });
    let mut order: Vec<_> = live.collect();
    // They are nearly in order already, which this sort makes use of.
    order.sort_by_key(|&(key, _)| key);

    let wishes = wishes(code, row, bundles, subtarget);
    let mut firsts = vec![None; bundles.bundles.len()];
    for &(.., root) in order.iter().filter(|&&(.., root)| wishes[root].to_save_a_copy.is_some()) {
        firsts[root] =
            assigner.place(&bundles.bundles[root], wishes[root].to_save_a_copy, false, None);
    }
    for &(.., root) in &order {
        if firsts[root].is_none() {
            let (bundle, wish) = (&bundles.bundles[root], wishes[root]);
            let register = |unit: Option<Unit>| {
                let (other, lane) =
                    bundles.place(unit.filter(|_| bundle.lanes.len() == 1)? as usize);
                firsts[other].map(|first: u32| first + lane)
            };
            let wanted = mask.filter(|_| wish.is_mask).or(register(wish.addend));
            firsts[root] = Some(assigner.place(bundle, wanted, true, register(wish.neighbour))?);
        }
    }
    let places = (0..firsts.len()).map(|unit| bundles.place(unit));
    Some(places.map(|(root, lane)| firsts[root].unwrap_or(0) + lane).collect())
}

/// Replaces the virtual registers, and drops the copies that then do nothing.
pub(super) fn rewrite(code: &mut VirtualFunction, bank: Bank, places: &[u32]) {
    let replace = |reg: &mut Reg| {
        if reg.file == bank.virtual_file() {
            (reg.file, reg.index) = (bank.physical_file(), places[reg.index as usize]);
        }
    };
    for block in &mut code.function.blocks {
        block.insts.retain_mut(|inst| {
            inst.defs.iter_mut().for_each(replace);
            for operand in &mut inst.uses {
                if let Operand::Reg(reg) = operand {
                    replace(reg);
                }
            }
            inst.opcode != Opcode::COPY || inst.uses[0] != inst.defs[0].into()
        });
    }
}
