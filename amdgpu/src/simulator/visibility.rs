//! Checks that an access is complete before its wave hands the location over to another wave.
//!
//! Neither a barrier nor an atomic waits for earlier accesses. So a wave that stores to LDS and
//! enters a barrier without `s_waitcnt` may be overtaken by a wave that loads after the barrier.
//! Assembly does not say which barriers and atomics are meant to order memory. So the fault is raised
//! only when another wave does touch a location whose access was outstanding at the handover.

use rustc_hash::FxHashMap;

use super::counters::{Progress, Ticket};
use super::{Fault, FaultKind};
use crate::emit::read::Kernel;
use crate::emit::read::Program;
use crate::target::isa::{self, Behaviour};
use crate::target::subtarget::Feature;

/// A wave's number among all those of a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct WaveId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    Lds(u32),
    Global(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Load,
    Store,
    Atomic,
}

/// One lane's access.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) wave: WaveId,
    pub(super) ticket: Ticket,
    pub(super) kind: Use,
}

/// The accesses that one wave still had outstanding at its last barrier and its last global atomic.
/// Those are the points at which another wave may take over its memory.
#[derive(Clone, Copy, Default)]
struct Handovers {
    at_barrier: Progress,
    at_atomic: Progress,
    /// It has read the result of a global atomic, and so may have learnt that another wave has
    /// released its stores.
    has_acquired: bool,
}

#[derive(Default)]
pub(super) struct Visibility {
    has_barriers: bool,
    has_atomics: bool,
    /// The waves of a workgroup reach global memory through one cache, which keeps their order.
    group_shares_cache: bool,
    waves: Vec<Handovers>,
    /// The number of the running workgroup's first wave.
    group_start: usize,
    /// The last access of each kind, by the address of each of its dwords.
    lds_loads: FxHashMap<u64, Touch>,
    lds_stores: FxHashMap<u64, Touch>,
    global_stores: FxHashMap<u64, Touch>,
}

impl Visibility {
    pub(super) fn new(program: &Program, kernel: &Kernel) -> Visibility {
        let opcodes = || program.code.iter().map(|statement| statement.inst.opcode);
        Visibility {
            has_barriers: opcodes()
                .any(|it| it == isa::s_barrier::OPCODE || it == isa::s_barrier_wait::OPCODE),
            has_atomics: opcodes().any(|it| matches!(it.behaviour(), Behaviour::Atomic { .. })),
            group_shares_cache: !kernel.subtarget.has(Feature::WorkgroupProcessors)
                || kernel.description.cu_mode,
            ..Visibility::default()
        }
    }

    pub(super) fn start_group(&mut self) {
        self.group_start = self.waves.len();
        self.lds_loads.clear();
        self.lds_stores.clear();
    }

    pub(super) fn start_wave(&mut self) -> WaveId {
        self.waves.push(Handovers::default());
        WaveId(self.waves.len() - 1)
    }

    /// Notes what a wave had outstanding at a barrier that all have now reached.
    pub(super) fn pass_barrier(&mut self, wave: WaveId, progress: Progress) {
        self.waves[wave.0].at_barrier = progress;
    }

    /// Notes what a wave has outstanding at a global atomic.
    pub(super) fn pass_atomic(&mut self, wave: WaveId, progress: Progress, returns: bool) {
        self.waves[wave.0].at_atomic = progress;
        self.waves[wave.0].has_acquired |= returns;
    }

    /// Checks and records an access to this many bytes.
    pub(super) fn touch(&mut self, at: Location, bytes: u8, new: Touch) -> Result<(), Fault> {
        let (first, is_lds) = match at {
            Location::Lds(address) => (address.into(), true),
            Location::Global(address) => (address, false),
        };
        let barriers_matter = self.has_barriers && !self.group_shares_cache;
        if !(if is_lds { self.has_barriers } else { barriers_matter || self.has_atomics }) {
            return Ok(());
        }
        for address in (0..bytes).step_by(4).map(|offset| first.wrapping_add(offset.into())) {
            let stores = if is_lds { &self.lds_stores } else { &self.global_stores };
            let load = self.lds_loads.get(&address).filter(|_| is_lds && new.kind != Use::Load);
            for &old in stores.get(&address).into_iter().chain(load) {
                self.check(old, new, is_lds)?;
            }
            match (is_lds, new.kind) {
                (true, Use::Load) => self.lds_loads.insert(address, new),
                (true, _) => self.lds_stores.insert(address, new),
                (false, Use::Load) => None,
                (false, _) => self.global_stores.insert(address, new),
            };
        }
        Ok(())
    }

    fn check(&self, old: Touch, new: Touch, is_lds: bool) -> Result<(), Fault> {
        let is_in_group = old.wave.0 >= self.group_start;
        let is_ordered = old.wave == new.wave || !is_lds && is_in_group && self.group_shares_cache;
        if is_ordered || old.kind == Use::Atomic && new.kind == Use::Atomic {
            return Ok(());
        }
        let Handovers { at_barrier, at_atomic, .. } = &self.waves[old.wave.0];
        let may_acquire = !is_lds
            && (old.kind, new.kind) == (Use::Store, Use::Load)
            && self.waves[new.wave.0].has_acquired;
        let handover = match () {
            _ if is_in_group && at_barrier.is_outstanding(old.ticket) => "barrier",
            _ if may_acquire && at_atomic.is_outstanding(old.ticket) => "atomic",
            _ => return Ok(()),
        };
        let message = format!(
            "it may overtake another wave's access, which no wait on `{}` covered before \
             that wave's last {handover}",
            old.ticket.counter()
        );
        Err(Fault::new(FaultKind::MissingWait, message))
    }
}
