//! Folds what stays outside the e-graph: settled branches, and phis of one value.
//!
//! No block is added or removed, so whatever names a block stays valid.

use super::edit::{phis, take_incoming, terminator};
use super::simplify::remove_trivial_phis;
use super::{Builder, Substitution};
use crate::cfg::reverse_postorder;
use crate::ir::{BlockId, Body, Constant, Kind, Type, Value};

/// Folds a function's skeleton, and says whether that changed anything.
pub(crate) fn fold_skeleton(body: &mut Body) -> bool {
    let size = |body: &Body| body.blocks.iter().map(|it| it.instructions.len()).sum::<usize>();
    let before = size(body);
    let has_settled = settle_branches(body);
    let order = reverse_postorder(body);
    if has_settled {
        clear_unreachable(body, &order);
    }
    remove_trivial_phis(body, &order);
    has_settled || size(body) != before
}

fn settle_branches(body: &mut Body) -> bool {
    let mut has_changed = false;
    for block in body.block_ids() {
        let Some(last) = terminator(body, block) else { continue };
        if let Kind::Branch(targets) = body[last].kind
            && let Some(bits) = body[body[last].operands[0]].bits()
        {
            body[last].kind = Kind::Jump(targets[usize::from(bits == 0)]);
            body[last].operands.clear();
            body[last].keep_only_location();
            has_changed = true;
        }
    }
    has_changed
}

/// Leaves each unreachable block only `unreachable`, and each phi one entry for each edge.
fn clear_unreachable(body: &mut Body, order: &[BlockId]) {
    let mut is_reachable = vec![false; body.blocks.len()];
    order.iter().for_each(|block| is_reachable[block.index()] = true);
    let mut gone = Substitution::default();
    for block in body.block_ids().filter(|block| !is_reachable[block.index()]) {
        for id in std::mem::take(&mut body[block].instructions) {
            gone.replace(id, body.add_constant(body[id].ty, Constant::Poison));
        }
        let end = body.add(Value::new(Kind::Unreachable, Type::VOID, &[]));
        body[block].instructions.push(end);
    }
    gone.apply(body);
    let mut last_phi = vec![None; body.blocks.len()];
    let mut builder = Builder::new(body);
    for &block in order {
        for phi in phis(&builder, block) {
            for (from, value) in take_incoming(&mut builder[phi]) {
                let is_first = last_phi[from.index()].replace(phi) != Some(phi);
                let remains = match *builder.successors(from) {
                    [] => false,
                    [only] => only == block && is_first,
                    _ => true,
                };
                if remains {
                    builder.add_incoming(phi, from, value);
                }
            }
        }
    }
}
