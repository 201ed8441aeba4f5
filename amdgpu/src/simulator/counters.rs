//! The memory operations that a wave has issued and not yet waited for.
//!
//! A load takes effect at once. It stays listed until a wait proves that it would be complete.

use std::collections::VecDeque;

use super::{Fault, FaultKind};
use crate::mir::{Counts, Inst, Reg};

/// A stream of operations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Queue {
    /// In order, on `vmcnt`.
    Vector,
    /// In order, on `lgkmcnt`.
    Lds,
    /// In any order, on `lgkmcnt`.
    Scalar,
}

/// A counter cannot pass this, so the oldest operation is then complete.
const MAX_OUTSTANDING: usize = 63;

#[derive(Default)]
pub(super) struct Counters {
    /// By [`Queue`]: what each operation will write, oldest first.
    queues: [VecDeque<Option<Reg>>; 3],
}

impl Counters {
    pub(super) fn issue(&mut self, queue: Queue, result: Option<Reg>) {
        let operations = &mut self.queues[queue as usize];
        if queue == Queue::Scalar && operations.contains(&result) {
            return;
        }
        operations.push_back(result);
        if queue != Queue::Scalar && operations.len() > MAX_OUTSTANDING {
            operations.pop_front();
        }
    }

    pub(super) fn wait(&mut self, counts: Counts) {
        let scalar = if counts.lgkm == 0 { 0 } else { Counts::ANY };
        for (operations, count) in self.queues.iter_mut().zip([counts.vm, counts.lgkm, scalar]) {
            operations.drain(..operations.len().saturating_sub(count.into()));
        }
    }

    /// `own` is the ordered queue that the instruction joins, whose results it may overwrite.
    pub(super) fn check(&self, inst: &Inst, own: Option<Queue>) -> Result<(), Fault> {
        for (queue, counter) in
            [(Queue::Vector, "vmcnt"), (Queue::Lds, "lgkmcnt"), (Queue::Scalar, "lgkmcnt")]
        {
            for result in self.queues[queue as usize].iter().flatten() {
                let verb = if inst.used_regs().any(|reg| reg.overlaps(*result)) {
                    "reads"
                } else if own != Some(queue) && inst.defs.iter().any(|reg| reg.overlaps(*result)) {
                    "overwrites"
                } else {
                    continue;
                };
                let message = format!(
                    "it {verb} the result of a load with no `s_waitcnt {counter}` that covers it"
                );
                return Err(Fault::new(FaultKind::MissingWait, message));
            }
        }
        Ok(())
    }
}
