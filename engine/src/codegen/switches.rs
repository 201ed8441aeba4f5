//! Lowers switches. It takes a body, and replaces each `switch` by comparisons and two-way
//! branches.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Body, Kind, ValueId};
use crate::op::Flags;
use crate::op::condition::names::{Eq, Ule, Ult};
use crate::ops;
use crate::transform::Builder;
use crate::transform::edit::{phis, take_incoming, terminator};

/// Up to this many runs are tested one after another; more are halved first.
const LONGEST_CHAIN: usize = 6;

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct Run {
    first: u128,
    last: u128,
    target: BlockId,
}

/// For the edge from a switch's block to a target, the blocks that now go there.
type Sources = FxHashMap<(BlockId, BlockId), SmallVec<[BlockId; 2]>>;

/// Replaces every switch by a chain of comparisons, or by a balanced tree if it is large.
pub fn lower_switches(body: &mut Body) {
    let mut sources = Sources::default();
    let mut builder = Builder::new(body);
    let mut was_switch = vec![false; builder.blocks.len()];
    for block in builder.block_ids() {
        let Some(switch) = terminator(&builder, block) else { continue };
        if let Kind::Switch(targets) = &builder[switch].kind {
            let (default, value) = (targets[0], builder[switch].operands[0]);
            let runs = runs(&builder, switch);
            builder[block].instructions.pop();
            was_switch[block.index()] = true;
            let first_new = builder.blocks.len();
            emit_tests(&mut builder, block, value, &runs, default);
            for source in (first_new..builder.blocks.len()).map(BlockId::new).chain([block]) {
                for &target in builder.successors(source) {
                    sources.entry((block, target)).or_default().push(source);
                }
            }
        }
    }
    if sources.is_empty() {
        return;
    }
    let mut last_phi = vec![None; was_switch.len()];
    for block in builder.block_ids() {
        for phi in phis(&builder, block) {
            for (from, value) in take_incoming(&mut builder[phi]) {
                if !was_switch[from.index()] {
                    builder.add_incoming(phi, from, value);
                } else if last_phi[from.index()].replace(phi) != Some(phi) {
                    for &source in sources.get(&(from, block)).into_iter().flatten() {
                        builder.add_incoming(phi, source, value);
                    }
                }
            }
        }
    }
}

fn runs(body: &Body, switch: ValueId) -> Vec<Run> {
    let (operands, targets) = (&body[switch].operands, body[switch].successors());
    let cases = operands.iter().zip(targets).skip(1).filter(|(_, target)| **target != targets[0]);
    let mut runs: Vec<Run> = cases
        .filter_map(|(&case, &target)| {
            body[case].bits().map(|first| Run { first, last: first, target })
        })
        .collect();
    runs.sort_by_key(|run| run.first);
    runs.dedup_by(|next, run| {
        let joins = next.target == run.target && next.first - run.last == 1;
        if joins {
            run.last = next.last;
        }
        joins
    });
    runs
}

fn emit_tests(
    builder: &mut Builder,
    start: BlockId,
    value: ValueId,
    all: &[Run],
    default: BlockId,
) {
    let mut pending = vec![(start, all)];
    while let Some((block, runs)) = pending.pop() {
        builder.block = block;
        match runs {
            [] => builder.jump(default),
            [run, rest @ ..] if runs.len() <= LONGEST_CHAIN => {
                let hit = if run.first == run.last {
                    builder.compare_with(Eq, value, run.first)
                } else {
                    let above = builder.binary_with(ops::sub::OP, Flags::NONE, value, run.first);
                    builder.compare_with(Ule, above, run.last - run.first)
                };
                let next = if rest.is_empty() { default } else { builder.add_block() };
                builder.branch(hit, run.target, next);
                pending.extend((!rest.is_empty()).then_some((next, rest)));
            }
            _ => {
                let (lower, upper) = runs.split_at(runs.len() / 2);
                let is_lower = builder.compare_with(Ult, value, upper[0].first);
                let halves = [builder.add_block(), builder.add_block()];
                builder.branch(is_lower, halves[0], halves[1]);
                pending.extend([(halves[1], upper), (halves[0], lower)]);
            }
        }
    }
}
