//! The forward dataflow solver that the wait and hazard passes share. It takes a function and a
//! state with a merge and a transfer function, iterates to a fixed point, and inserts the
//! instructions that the state asks for there.

use std::collections::BTreeSet;

use crate::target::mir::{Function, Inst};

/// What a pass knows at one point of a function.
pub(super) trait State: Clone {
    /// Joins the state of another path into this one. Returns whether that changed anything.
    fn merge(&mut self, other: &Self) -> bool;

    /// Moves past `inst`, and past the instructions that it hands to `insert` to go before it.
    fn step(&mut self, inst: &Inst, insert: impl FnMut(Inst));
}

/// Runs a pass to its fixed point, and inserts what it asked for there.
///
/// The states at block entries only ever grow, and they are finite, so this ends.
pub(super) fn run<S: State>(function: &mut Function, entry: S) {
    let count = function.blocks.len();
    let mut entries: Vec<Option<S>> = vec![None; count];
    let mut insertions: Vec<Vec<(usize, Inst)>> = vec![Vec::new(); count];
    let mut stale = BTreeSet::new();
    if let Some(first) = entries.first_mut() {
        *first = Some(entry);
        stale.insert(0);
    }
    // The search for the next stale block goes on from the last one visited, and does not start
    // again at the top. So all loops settle together, and not one after another.
    let mut next = 0;
    while let Some(&index) = stale.range(next..).next().or(stale.first()) {
        stale.remove(&index);
        next = index + 1;
        let Some(mut state) = entries[index].clone() else { continue };
        let (insts, inserted) = (&function.blocks[index].insts, &mut insertions[index]);
        inserted.clear();
        let mut flow = |state: &S, to: usize| {
            let changed = match &mut entries[to] {
                Some(known) => known.merge(state),
                unknown => unknown.replace(state.clone()).is_none(),
            };
            stale.extend(changed.then_some(to));
        };
        for (position, inst) in insts.iter().enumerate() {
            state.step(inst, |new| inserted.push((position, new)));
            if let Some(target) = inst.target() {
                flow(&state, target.index());
            }
        }
        if index + 1 < count && !insts.last().is_some_and(|last| last.opcode.ends_flow()) {
            flow(&state, index + 1);
        }
    }
    for (block, inserted) in function.blocks.iter_mut().zip(insertions) {
        splice(&mut block.insts, inserted);
    }
}

pub(super) fn splice(insts: &mut Vec<Inst>, inserted: Vec<(usize, Inst)>) {
    if inserted.is_empty() {
        return;
    }
    let merged = Vec::with_capacity(insts.len() + inserted.len());
    let (mut old, mut done) = (std::mem::replace(insts, merged).into_iter(), 0);
    for (position, inst) in inserted {
        insts.extend(old.by_ref().take(position - done));
        insts.push(inst);
        done = position;
    }
    insts.extend(old);
}
