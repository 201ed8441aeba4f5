//! Finds the global memory that nothing can have written by the time a load runs. It takes a body,
//! and gives the memory that may have been written at the start of each block.
//!
//! The scalar cache is not coherent with stores, so only such memory may be read through it. Every
//! wave runs the same code, so a store that another wave did before a barrier reaches the load too.

use eggfold_engine::ir::{Body, Kind, ValueId};
use eggfold_engine::op::Op;

use super::{Context, ordering};
use crate::lower::prepare::provenance::{Object, Origin, Space};
use crate::target::{abi, ops};

/// A resource may describe any memory.
const BUFFER_WRITES: &[Op] =
    &[ops::store_buffer::OP, ops::atomic_buffer::OP, ops::compare_swap_buffer::OP];

/// One bit for each of the first `noalias` parameters, and the top one for all other memory.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Written(u64);

impl Written {
    const ALL: Written = Written(u64::MAX);

    fn of(origin: Origin) -> Written {
        match (origin.space, origin.object) {
            (Space::Local | Space::Private | Space::Constant, _) => Written(0),
            (_, Object::Exclusive(index)) => Written(1 << index.min(63)),
            (_, Object::Argument | Object::Variable(_)) => Written(1 << 63),
            _ => Written::ALL,
        }
    }

    /// Adds what an instruction may write, or make visible of what other waves wrote.
    #[inline]
    pub(super) fn step(&mut self, body: &Body, context: &Context, id: ValueId) {
        if body[id].has_side_effects() {
            self.add_effects(body, context, id);
        }
    }

    fn add_effects(&mut self, body: &Body, context: &Context, id: ValueId) {
        let value = &body[id];
        if let Kind::Store(_) | Kind::AtomicRmw(..) | Kind::CmpXchg(_) = value.kind {
            self.0 |= Written::of(context.targets[&id]).0;
        }
        let writes_buffer = value.op().is_some_and(|op| BUFFER_WRITES.contains(&op));
        let is_site = matches!(value.kind, Kind::Call(_));
        if writes_buffer || is_site || ordering::shows_other_stores(value, context.has_atomic_reads)
        {
            *self = Written::ALL;
        }
    }

    pub(super) fn spares(self, origin: Origin, context: &Context) -> bool {
        let is_read_only = matches!(origin.object, Object::Exclusive(index)
            if context.function.params[index as usize].attributes.only_reads_memory());
        is_read_only || self.0 & Written::of(origin).0 == 0
    }
}

/// What may have been written at the start of each block.
pub(super) fn at_block_starts(body: &Body, context: &Context) -> Vec<Written> {
    if context.description.kind == abi::Kind::Callable {
        return vec![Written::ALL; body.blocks.len()];
    }
    let mut starts = vec![Written::default(); body.blocks.len()];
    let mut pending = Vec::new();
    for &block in context.order.iter().filter(|&&block| !body.successors(block).is_empty()) {
        let mut own = Written::default();
        body[block].instructions.iter().for_each(|&id| own.step(body, context, id));
        pending.push(block);
        while let Some(from) = pending.pop() {
            for &to in body.successors(from) {
                if own.0 & !starts[to.index()].0 != 0 {
                    starts[to.index()].0 |= own.0;
                    pending.push(to);
                }
            }
        }
    }
    starts
}
