//! Removes the blocks, edges and phis that do nothing. Switches must be lowered first.

use super::edit::{phis, redirect, rename_predecessors, sole_value, take_incoming, terminator};
use super::{Builder, Substitution};
use crate::cfg::reverse_postorder;
use crate::ir::{BlockId, Body, Constant, Kind, ValueId};

/// Folds settled branches, empties unreachable blocks, drops phis of one value, goes around empty
/// blocks and joins each block to a sole predecessor that only jumps to it.
pub fn simplify_flow(body: &mut Body) {
    if body.blocks.len() < 2 {
        return;
    }
    fold_branches(body);
    let order = reverse_postorder(body);
    let mut edges = prune(body, &order);
    remove_trivial_phis(body, &order);
    join_blocks(body, &order, &edges);
    skip_empty_blocks(body, &order, &mut edges);
}

fn fold_branches(body: &mut Body) {
    for block in body.block_ids().rev() {
        let Some(last) = terminator(body, block) else { continue };
        let Kind::Branch([then, otherwise]) = body[last].kind else { continue };
        let target = match body[body[last].operands[0]].constant() {
            Some(Constant::Bits(0)) => otherwise,
            Some(_) => then,
            None if then == otherwise || is_undefined(body, otherwise) => then,
            None if is_undefined(body, then) => otherwise,
            None => continue,
        };
        body[last].kind = Kind::Jump(target);
        body[last].operands.clear();
    }
}

/// Whether entering the block is undefined behaviour.
fn is_undefined(body: &Body, block: BlockId) -> bool {
    matches!(body[block].instructions[..], [only] if body[only].kind == Kind::Unreachable)
}

/// Empties the blocks that are not in `order`, and leaves each phi one entry for each edge that
/// remains. Gives the number of edges into each block.
fn prune(body: &mut Body, order: &[BlockId]) -> Vec<u32> {
    let mut edges = vec![0; body.blocks.len()];
    for &block in order {
        body.successors(block).iter().for_each(|target| edges[target.index()] += 1);
    }
    for block in body.block_ids().skip(1).filter(|block| edges[block.index()] == 0) {
        body[block].instructions.clear();
    }
    let mut last_phi = vec![None; body.blocks.len()];
    let mut builder = Builder::new(body);
    for &block in order {
        for phi in phis(&builder, block) {
            if builder[phi].operands.len() == edges[block.index()] as usize {
                continue;
            }
            for (from, value) in take_incoming(&mut builder[phi]) {
                let is_first = last_phi[from.index()].replace(phi) != Some(phi);
                if is_first && builder.successors(from).contains(&block) {
                    builder.add_incoming(phi, from, value);
                }
            }
        }
    }
    edges
}

/// Each sweep sees through one more level of loops; the last few levels are not worth more.
const PHI_SWEEPS: usize = 4;

pub(crate) fn remove_trivial_phis(body: &mut Body, order: &[BlockId]) {
    let mut substitution = Substitution::default();
    let mut remaining: Vec<ValueId> = order.iter().flat_map(|&block| phis(body, block)).collect();
    for _ in 0..PHI_SWEEPS {
        let before = remaining.len();
        remaining.retain(|&phi| {
            substitution.update(&mut body[phi]);
            let sole = sole_value(phi, &body[phi].operands);
            sole.inspect(|&value| substitution.replace(phi, value)).is_none()
        });
        if remaining.len() == before {
            break;
        }
    }
    substitution.apply(body);
}

fn join_blocks(body: &mut Body, order: &[BlockId], edges: &[u32]) {
    let mut ends: Vec<BlockId> = body.block_ids().collect();
    let mut changed = false;
    for &block in order {
        while let Some(last) = terminator(body, block)
            && let Kind::Jump(next) = body[last].kind
            && edges[next.index()] == 1
        {
            let moved = std::mem::take(&mut body[next].instructions);
            body[block].instructions.pop();
            body[block].instructions.extend(moved);
            ends[next.index()] = block;
            changed = true;
        }
    }
    if changed {
        rename_predecessors(body, &ends);
    }
}

/// A block that only jumps stays if a phi needs it to tell two edges from one branch apart, or to
/// stand for several.
fn skip_empty_blocks(body: &mut Body, order: &[BlockId], edges: &mut [u32]) {
    let mut ends: Vec<BlockId> = body.block_ids().collect();
    let mut changed = false;
    for &block in order.iter().rev() {
        for side in 0..body.successors(block).len() {
            let empty = body.successors(block)[side];
            let [only] = body[empty].instructions[..] else { continue };
            let Kind::Jump(target) = body[only].kind else { continue };
            let is_sole = edges[empty.index()] == 1;
            let can_skip = is_sole || phis(body, target).is_empty();
            if !can_skip || empty == block || body.successors(block).contains(&target) {
                continue;
            }
            redirect(body, block, empty, target);
            edges[empty.index()] -= 1;
            if is_sole {
                body[empty].instructions.clear();
                ends[empty.index()] = block;
                changed = true;
            } else {
                edges[target.index()] += 1;
            }
        }
    }
    if changed {
        for &block in order {
            ends[block.index()] = ends[ends[block.index()].index()];
        }
        rename_predecessors(body, &ends);
    }
}
