//! Orders the sides of a branch so that lanes which return before a barrier run first. It takes a
//! scalarized body and inverts such branches in place.
//!
//! Kernels often have some work-items store a neutral value and return while the rest go on to a
//! barrier and read it. The sides of a divergent branch run in order, so the leaving one must be
//! the first.

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::ir::{BlockId, Body, Kind, Value};
use eggfold_engine::op::Flags;
use eggfold_engine::ops::xor;
use eggfold_engine::transform::Builder;

use crate::target::ops::{barrier, barrier_wait};

/// Swaps the sides of each branch outside loops whose second side stores and meets no barrier.
pub(super) fn put_first(body: &mut Body) {
    let is_barrier =
        |value: &Value| value.op().is_some_and(|op| op == barrier::OP || op == barrier_wait::OP);
    if !body.values.iter().any(is_barrier) {
        return;
    }
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let waits = leads_to(body, &cfg, is_barrier);
    let stores =
        leads_to(body, &cfg, |value| matches!(value.kind, Kind::Store(_) | Kind::AtomicRmw(..)));
    let mut builder = Builder::new(body);
    for &block in cfg.reverse_postorder().iter().filter(|&&block| loops.depth(block) == 0) {
        let &[first, second] = builder.successors(block) else { continue };
        let is_own = cfg.predecessors(second).len() == 1;
        if waits[first.index()]
            && !waits[second.index()]
            && stores[second.index()]
            && is_own
            && let Some(branch) = builder[block].instructions.pop()
        {
            builder.block = block;
            let condition = builder[branch].operands[0];
            let opposite = builder.binary_with(xor::OP, Flags::NONE, condition, 1);
            builder.branch(opposite, second, first);
        }
    }
}

/// Whether a path from the start of each block meets such an instruction.
fn leads_to(body: &Body, cfg: &Cfg, is_wanted: impl Fn(&Value) -> bool) -> Vec<bool> {
    let mut leads = vec![false; body.blocks.len()];
    let holds = |&block: &BlockId| body[block].instructions.iter().any(|&id| is_wanted(&body[id]));
    let mut pending: Vec<_> = body.block_ids().filter(holds).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut leads[block.index()], true) {
            pending.extend(cfg.predecessors(block));
        }
    }
    leads
}
