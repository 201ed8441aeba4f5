//! Inserts `s_waitcnt` as late as possible, and turns fences into waits. It takes allocated machine
//! code, and tracks which memory operations may be outstanding on each counter. A wait goes before
//! the first instruction that depends on one.

use smallvec::SmallVec;

use super::dataflow::{self, State};
use super::lds_loads::Copies;
use crate::target::abi::Kind;
use crate::target::isa::{self, Behaviour, Branch, Format, Opcode};
use crate::target::mir::{Counts, Fence, File, Function, Inst, Policy, Reg, Scope, Tracking};
use crate::target::subtarget::{Feature, Generation, Subtarget};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counter {
    Vm,
    Exp,
    Lgkm,
    /// Stores, where they do not count as `Vm`.
    Vs,
    /// Scalar loads and messages, where they do not count as `Lgkm`.
    Km,
}

use Counter::*;

const COUNTERS: usize = Km as usize + 1;

/// For each counter, how many operations may stay outstanding.
type Wait = [u8; COUNTERS];
const NO_WAIT: Wait = [Counts::ANY; COUNTERS];

/// Registers that an outstanding operation will write or, for an export, read.
#[derive(Clone, Copy)]
struct Pending {
    reg: Reg,
    counter: Counter,
    /// How many operations have been issued on the same counter since, at the least.
    later: u8,
}

#[derive(Clone)]
struct Scoreboard<'a> {
    subtarget: &'a Subtarget,
    pending: SmallVec<[Pending; 8]>,
    /// The [`footprint`] of all registers in `pending`. An instruction whose own footprint misses
    /// it needs no search of that list.
    footprint: u128,
    /// The counters that may not be zero.
    busy: [bool; COUNTERS],
    /// By counter: whether its operations may complete out of order. Then only a wait for zero
    /// guarantees that a given one is done.
    unordered: [bool; COUNTERS],
    scalar_load_in_flight: bool,
    copies: Copies,
    /// What a volatile access leaves for the next instruction to wait for.
    owed: Wait,
    /// The flag that branches on `vcc` read may disagree with it.
    vccz_is_stale: bool,
}

/// A 128-bit hash set of registers. Different registers may share a bit.
#[inline]
fn footprint(reg: Reg) -> u128 {
    let bits = (u64::MAX >> (64 - u32::from(reg.count).clamp(1, 64))).rotate_left(reg.index);
    if reg.file == File::Vgpr { u128::from(bits) << 64 } else { bits.into() }
}

pub(crate) fn insert(function: &mut Function, kind: Kind, subtarget: &Subtarget) {
    // A caller may have anything in flight.
    let is_called = kind == Kind::Callable;
    let is_split = subtarget.has(Feature::SplitCounters);
    let entry = Scoreboard {
        subtarget,
        pending: SmallVec::new(),
        footprint: 0,
        busy: [true, true, true, subtarget.has(Feature::StoreCounter), is_split]
            .map(|exists| exists && is_called),
        unordered: [false; COUNTERS],
        scalar_load_in_flight: false,
        copies: Copies::NONE,
        owed: if is_called { [0, 0, 0, Counts::ANY, 0] } else { NO_WAIT },
        vccz_is_stale: is_called,
    };
    dataflow::run(function, entry);
    if is_called && is_split {
        // These count what only the caller can have issued.
        let others = [isa::s_wait_samplecnt::OPCODE, isa::s_wait_bvhcnt::OPCODE];
        function.blocks[0].insts.splice(..0, others.map(|opcode| Inst::immediate(opcode, 0)));
    }
    for block in &mut function.blocks {
        let orders = [isa::memory_fence::OPCODE, isa::track_copies::OPCODE];
        block.insts.retain(|inst| !orders.contains(&inst.opcode));
    }
}

impl Scoreboard<'_> {
    /// The greatest count that waits for anything.
    fn limit(&self, counter: Counter) -> u8 {
        match (counter, self.subtarget.generation()) {
            (Exp | Km, _) => 0,
            (Vm, Generation::Gfx7) | (Lgkm, Generation::Gfx7 | Generation::Gfx9) => 14,
            _ => 62,
        }
    }

    /// The counter of scalar loads.
    fn scalar(&self) -> Counter {
        if self.subtarget.has(Feature::SplitCounters) { Km } else { Lgkm }
    }

    /// What must complete before `inst` may touch its registers.
    fn dependencies(&self, inst: &Inst, wait: &mut Wait) {
        let touched = inst.used_regs().chain(inst.defs.iter().copied());
        if touched.fold(0, |bits, reg| bits | footprint(reg)) & self.footprint == 0 {
            return;
        }
        // These return in order, so a later one may overwrite an earlier one's result.
        let is_ordered_load =
            matches!(inst.opcode.format(), Format::Global | Format::Scratch | Format::Buffer)
                && !self.subtarget.has(Feature::UnorderedLoadWrites);
        for &Pending { reg, counter, later } in &self.pending {
            let unordered = self.unordered[counter as usize];
            let reads = counter != Exp && inst.used_regs().any(|used| used.overlaps(reg));
            let may_overwrite = counter == Vm && is_ordered_load && !unordered;
            if reads || !may_overwrite && inst.defs.iter().any(|def| def.overlaps(reg)) {
                let count = &mut wait[counter as usize];
                *count = (*count).min(if unordered { 0 } else { later });
            }
        }
    }

    /// The counters that must be zero before `inst`, whatever its registers.
    fn drains(&self, inst: &Inst) -> &'static [Counter] {
        let (opcode, has) = (inst.opcode, |feature| self.subtarget.has(feature));
        match (opcode.format(), opcode.behaviour()) {
            // A store that goes to the system may otherwise overtake earlier accesses.
            (format, Behaviour::Store { .. })
                if has(Feature::ScopeField) && format.is_vmem() && reaches_system(inst) =>
            {
                &[Vm, Vs, Km]
            }
            // A scalar load could otherwise see a later store.
            (format, Behaviour::Store { .. } | Behaviour::Atomic { .. })
                if self.scalar_load_in_flight
                    && format != Format::Ds
                    && format != Format::Scratch =>
            {
                if self.scalar() == Km {
                    &[Km]
                } else {
                    &[Lgkm]
                }
            }
            (_, Behaviour::Branch(Branch::Vcc(_)))
                if has(Feature::VcczBug) && self.vccz_is_stale =>
            {
                &[Lgkm]
            }
            (_, Behaviour::Special) if opcode == isa::memory_fence::OPCODE => {
                let fence = fence_of(inst);
                match (fence.has(Fence::LOCAL), self.leaves_first_cache(fence)) {
                    (true, true) => &[Vm, Vs, Lgkm, Km],
                    (false, true) => &[Vm, Vs],
                    (true, false) => &[Lgkm, Km],
                    (false, false) => &[],
                }
            }
            // Where loads may stay in flight, stores and LDS accesses still complete, since IR that
            // has a barrier without fences often counts on it to order them.
            (_, Behaviour::Special)
                if opcode == isa::s_barrier::OPCODE || opcode == isa::s_barrier_signal::OPCODE =>
            {
                if has(Feature::BackOffBarrier) {
                    &[Lgkm, Km, Vs]
                } else {
                    &[Vm, Exp, Lgkm]
                }
            }
            (_, Behaviour::Special) if opcode.ends_flow() && opcode != isa::s_endpgm::OPCODE => {
                &[Vm, Exp, Lgkm, Km]
            }
            _ => &[],
        }
    }

    /// The count of `Vm` that `inst` needs for the loads that go straight to LDS.
    fn await_copies(&mut self, inst: &Inst) -> u8 {
        let count = match inst.opcode.format() {
            _ if inst.opcode == isa::track_copies::OPCODE => {
                self.copies.track(Tracking::from_bits(inst.uses[0].constant().unwrap_or(0)))
            }
            _ if inst.opcode == isa::memory_fence::OPCODE && fence_of(inst).has(Fence::LOCAL) => {
                self.copies.ordered()
            }
            _ if inst.opcode == isa::s_barrier::OPCODE => self.copies.ordered(),
            Format::Ds | Format::Flat => self.copies.ordered(),
            _ => Counts::ANY,
        };
        if count != Counts::ANY && self.unordered[Vm as usize] { 0 } else { count }
    }

    /// Whether a fence concerns waves that do not share this one's first-level cache.
    fn leaves_first_cache(&self, fence: Fence) -> bool {
        fence.has(Fence::DEVICE)
            || fence.has(Fence::WORKGROUP) && self.subtarget.has(Feature::WorkgroupProcessors)
    }

    fn wait(&mut self, mut wait: Wait, insert: &mut impl FnMut(Inst)) {
        for (index, count) in wait.iter_mut().enumerate() {
            if !self.busy[index] {
                *count = Counts::ANY;
            } else if *count == 0 {
                (self.busy[index], self.unordered[index]) = (false, false);
            }
        }
        self.scalar_load_in_flight &= self.busy[self.scalar() as usize];
        self.copies.wait(wait[Vm as usize]);
        self.pending.retain(|pending| pending.later < wait[pending.counter as usize]);
        self.footprint = self.pending.iter().fold(0, |bits, pending| bits | footprint(pending.reg));
        if self.subtarget.has(Feature::SplitCounters) {
            return wait_on_each(wait, insert);
        }
        let [vm, exp, lgkm, vs, _] = wait;
        let counts = Counts { vm, exp, lgkm };
        if counts != Counts::NONE {
            insert(Inst::immediate(isa::s_waitcnt::OPCODE, counts.bits()));
        }
        if vs != Counts::ANY {
            insert(Inst::immediate(isa::s_waitcnt_vscnt::OPCODE, vs.into()));
        }
    }

    /// An operation on the caches that lie between this wave and those that a fence concerns.
    fn on_caches(&self, opcode: Opcode, fence: Fence) -> Inst {
        let mut inst = Inst::new(opcode, &[], &[]);
        inst.modifiers.policy = Policy::reaching(fence.scope(), self.subtarget);
        inst
    }

    /// Starts to write back what a release must make visible. The fence's wait covers that.
    fn write_back(&mut self, fence: Fence, insert: &mut impl FnMut(Inst)) {
        let has = |feature| self.subtarget.has(feature);
        let (opcode, counter, narrowest) = match () {
            _ if has(Feature::ScopeField) => (isa::global_wb::OPCODE, Vs, Scope::System),
            // Each die of the device has a second-level cache of its own.
            _ if has(Feature::ScopeBits) => (isa::buffer_wbl2::OPCODE, Vm, Scope::Device),
            _ if has(Feature::CacheWriteback) => (isa::buffer_wbl2::OPCODE, Vm, Scope::System),
            _ => return,
        };
        if fence.has(Fence::RELEASE) && fence.scope() >= narrowest {
            insert(self.on_caches(opcode, fence));
            self.busy[counter as usize] = true;
        }
    }

    fn invalidate(&self, fence: Fence, insert: &mut impl FnMut(Inst)) {
        if !fence.has(Fence::ACQUIRE) || !self.leaves_first_cache(fence) {
            return;
        }
        let is_unmarked = fence.has(Fence::UNMARKED);
        // From the outermost cache inwards. Each chip has a few of these.
        let candidates = [
            (isa::buffer_invl2::OPCODE, fence.has(Fence::SYSTEM)),
            (isa::buffer_gl1_inv::OPCODE, fence.has(Fence::DEVICE)),
            (isa::buffer_gl0_inv::OPCODE, true),
            (isa::buffer_wbinvl1::OPCODE, is_unmarked),
            (isa::buffer_wbinvl1_vol::OPCODE, !is_unmarked),
            (isa::buffer_inv::OPCODE, true),
            (isa::global_inv::OPCODE, true),
        ];
        for (opcode, is_needed) in candidates {
            if is_needed && opcode.exists_on(self.subtarget) {
                insert(self.on_caches(opcode, fence));
            }
        }
    }

    fn issue(&mut self, counter: Counter, regs: impl Iterator<Item = Reg>, is_unordered: bool) {
        let limit = self.limit(counter);
        for pending in self.pending.iter_mut().filter(|pending| pending.counter == counter) {
            pending.later = (pending.later + 1).min(limit);
        }
        if counter == Vm {
            self.copies.count_access(limit);
        }
        self.busy[counter as usize] = true;
        self.unordered[counter as usize] |= is_unordered;
        for reg in regs {
            self.add(Pending { reg, counter, later: 0 });
        }
    }

    fn add(&mut self, new: Pending) -> bool {
        self.footprint |= footprint(new.reg);
        match self.pending.iter_mut().find(|old| old.reg == new.reg && old.counter == new.counter) {
            Some(old) if old.later <= new.later => return false,
            Some(old) => old.later = new.later,
            None => self.pending.push(new),
        }
        true
    }

    fn record(&mut self, inst: &Inst) {
        let (format, defs) = (inst.opcode.format(), || inst.defs.iter().copied());
        // A flat access decrements one of its two counters early.
        let is_flat = format == Format::Flat;
        match format {
            // An export reads `exec` as late as it reads its VGPRs.
            Format::Export => self.issue(Exp, inst.used_regs().chain([Reg::EXEC]), true),
            Format::Ds => self.issue(Lgkm, defs(), false),
            Format::Sop if inst.opcode == isa::s_sendmsg_rtn_b32::OPCODE => {
                self.issue(self.scalar(), defs(), true)
            }
            Format::Smem => {
                self.issue(self.scalar(), defs(), true);
                self.scalar_load_in_flight = true;
                self.vccz_is_stale |= self.subtarget.has(Feature::VcczBug);
            }
            _ if format.is_vmem() => {
                let is_copy = matches!(inst.opcode.behaviour(), Behaviour::ToLds { .. });
                let is_store = inst.defs.is_empty() && !is_copy;
                let counter =
                    if is_store && self.subtarget.has(Feature::StoreCounter) { Vs } else { Vm };
                self.issue(counter, defs(), is_flat);
                if is_copy {
                    self.copies.issue();
                }
                if is_flat {
                    self.issue(Lgkm, defs(), true);
                }
                if inst.modifiers.policy.has(Policy::VOLATILE) {
                    self.owed[counter as usize] = 0;
                }
            }
            _ => {}
        }
        // A callee waits for all but stores, at its start and at its end.
        if inst.opcode == isa::s_swappc_b64::OPCODE {
            self.wait([0; COUNTERS], &mut |_| {});
            self.busy[Vs as usize] = self.subtarget.has(Feature::StoreCounter);
            self.vccz_is_stale = true;
        } else if let Some(mut wait) = written_wait(inst) {
            let unordered = wait.iter_mut().zip(self.unordered).filter(|it| it.1 && *it.0 != 0);
            unordered.for_each(|(count, _)| *count = Counts::ANY);
            self.wait(wait, &mut |_| {});
        }
        // Before gfx10, only an ALU write of all of `vcc` updates the flag.
        if let Some(def) = defs().find(|def| def.overlaps(Reg::VCC)) {
            let is_corrupted = self.scalar_load_in_flight && self.subtarget.has(Feature::VcczBug);
            self.vccz_is_stale = def != Reg::VCC || format == Format::Smem || is_corrupted;
        }
    }
}

/// Writes a wait for the chips that have an instruction for each counter.
fn wait_on_each([mut vm, exp, mut lgkm, mut vs, km]: Wait, insert: &mut impl FnMut(Inst)) {
    let joint = [
        (isa::s_wait_loadcnt_dscnt::OPCODE, &mut vm),
        (isa::s_wait_storecnt_dscnt::OPCODE, &mut vs),
    ];
    for (opcode, count) in joint {
        if *count != Counts::ANY && lgkm != Counts::ANY {
            insert(Inst::immediate(opcode, u16::from_le_bytes([lgkm, *count]).into()));
            (*count, lgkm) = (Counts::ANY, Counts::ANY);
        }
    }
    let single = [
        (isa::s_wait_loadcnt::OPCODE, vm),
        (isa::s_wait_expcnt::OPCODE, exp),
        (isa::s_wait_dscnt::OPCODE, lgkm),
        (isa::s_wait_storecnt::OPCODE, vs),
        (isa::s_wait_kmcnt::OPCODE, km),
    ];
    for (opcode, count) in single.into_iter().filter(|it| it.1 != Counts::ANY) {
        insert(Inst::immediate(opcode, count.into()));
    }
}

/// What a wait in inline assembly leaves outstanding.
fn written_wait(inst: &Inst) -> Option<Wait> {
    const SINGLE: [(Opcode, Counter); 5] = [
        (isa::s_waitcnt_vscnt::OPCODE, Vs),
        (isa::s_wait_loadcnt::OPCODE, Vm),
        (isa::s_wait_dscnt::OPCODE, Lgkm),
        (isa::s_wait_storecnt::OPCODE, Vs),
        (isa::s_wait_kmcnt::OPCODE, Km),
    ];
    let bits = inst.uses.first().filter(|_| inst.opcode.format() == Format::Sopp)?.constant()?;
    let mut wait = NO_WAIT;
    if inst.opcode == isa::s_waitcnt::OPCODE {
        let Counts { vm, exp, lgkm } = Counts::from_bits(bits);
        wait[..3].copy_from_slice(&[vm, exp, lgkm]);
    } else {
        wait[SINGLE.iter().find(|row| row.0 == inst.opcode)?.1 as usize] = bits.try_into().ok()?;
    }
    Some(wait)
}

fn reaches_system(inst: &Inst) -> bool {
    let policy = inst.modifiers.policy;
    policy.has(Policy::VOLATILE) || policy.scope() == Scope::System as u8
}

fn fence_of(inst: &Inst) -> Fence {
    Fence(inst.uses[0].constant().unwrap_or_default() as u8)
}

impl State for Scoreboard<'_> {
    fn merge(&mut self, other: &Self) -> bool {
        let flags = |board: &Self| {
            (
                board.busy,
                board.unordered,
                board.owed,
                board.copies,
                board.scalar_load_in_flight,
                board.vccz_is_stale,
            )
        };
        let before = flags(self);
        for index in 0..self.busy.len() {
            self.busy[index] |= other.busy[index];
            self.unordered[index] |= other.unordered[index];
            self.owed[index] = self.owed[index].min(other.owed[index]);
        }
        self.scalar_load_in_flight |= other.scalar_load_in_flight;
        self.vccz_is_stale |= other.vccz_is_stale;
        self.copies.merge(&other.copies);
        let changed = before != flags(self);
        other.pending.iter().fold(changed, |changed, &pending| self.add(pending) | changed)
    }

    fn step(&mut self, inst: &Inst, mut insert: impl FnMut(Inst)) {
        let mut wait = std::mem::replace(&mut self.owed, NO_WAIT);
        if self.footprint != 0 {
            self.dependencies(inst, &mut wait);
        }
        if inst.opcode == isa::memory_fence::OPCODE {
            self.write_back(fence_of(inst), &mut insert);
        }
        if self.copies != Copies::NONE {
            wait[Vm as usize] = wait[Vm as usize].min(self.await_copies(inst));
        }
        self.drains(inst).iter().for_each(|&counter| wait[counter as usize] = 0);
        if wait != NO_WAIT {
            self.wait(wait, &mut insert);
        }
        if inst.opcode == isa::memory_fence::OPCODE {
            self.invalidate(fence_of(inst), &mut insert);
        }
        let reads_vccz = matches!(inst.opcode.behaviour(), Behaviour::Branch(Branch::Vcc(_)));
        if reads_vccz && self.vccz_is_stale && self.subtarget.has(Feature::StaleVccz) {
            insert(Inst::new(isa::s_mov_b64::OPCODE, &[Reg::VCC], &[Reg::VCC.into()]));
            self.vccz_is_stale = false;
        }
        self.record(inst);
    }
}
