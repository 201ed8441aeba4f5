//! Remembers where an arm is sure not to fire, so that it is not tried there again.
//!
//! Most guards that fail have seen nothing but the root's type and uniformity, as when a rule for the scalar
//! unit meets a divergent sum. They would fail for every such root. What is remembered saves time and changes
//! no result, so all threads may share it. Only built-in arms are remembered, since a user's guard may read a
//! setting of its own.

use std::sync::atomic::{AtomicU32, Ordering};

use super::guard::Seen;
use crate::graph::Uniformity;
use crate::types::Type;

const TYPES: [Type; 8] =
    [Type::I32, Type::F32, Type::I64, Type::I1, Type::I16, Type::I8, Type::F16, Type::F64];

/// A root's type and uniformity, as one bit. The default stands for none, and is never refused.
#[derive(Clone, Copy, Default)]
pub(crate) struct Situation(u32);

impl Situation {
    /// The uniformity is `None` if it may change before the root's guards have run.
    #[inline]
    pub(crate) fn new(ty: Type, uniformity: Option<Uniformity>) -> Situation {
        let row = uniformity.map_or(0, |known| 1 + known as usize);
        let column = TYPES.iter().position(|&common| common == ty);
        Situation(column.map_or(0, |column| 1 << (row * TYPES.len() + column)))
    }

    fn settles(self) -> Seen {
        if self.0 >> TYPES.len() == 0 { Seen::RootType } else { Seen::RootUniformity }
    }
}

#[derive(Default)]
pub(crate) struct Refusals(AtomicU32);

impl Refusals {
    #[inline]
    pub(crate) fn contain(&self, situation: Situation) -> bool {
        self.0.load(Ordering::Relaxed) & situation.0 != 0
    }

    /// Records a refusal that was given on seeing so much.
    #[inline]
    pub(crate) fn learn(&self, situation: Situation, seen: Seen) {
        if seen <= situation.settles() && situation.0 != 0 {
            self.0.fetch_or(situation.0, Ordering::Relaxed);
        }
    }
}
