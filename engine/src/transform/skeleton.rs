//! Folds what stays outside the e-graph: settled branches, phis, addresses and aggregates.
//!
//! No block is added or removed, so whatever names a block stays valid.

use super::edit::{phis, take_incoming, terminator, use_counts};
use super::simplify::remove_trivial_phis;
use super::{Builder, Substitution, overflow};
use crate::cfg::reverse_postorder;
use crate::ir::{BlockId, Body, Constant, Kind, Type, Value, ValueId};
use crate::op::Flags;
use crate::semantics::Bits;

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
    forward_members(body, &order) | has_settled | (size(body) != before)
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

/// Drops addresses that add nothing, merges others, and reads members from where they were made.
fn forward_members(body: &mut Body, order: &[BlockId]) -> bool {
    let uses = use_counts(body);
    let (mut substitution, mut has_changed) = (Substitution::default(), false);
    for &block in order {
        for id in body[block].instructions.clone() {
            substitution.update(&mut body[id]);
            if let Some(same) = forwarded(body, &body[id]) {
                substitution.replace(id, same);
            } else if let Some(new) =
                overflow::member(body, id, &uses).or_else(|| merged_address(body, id, &uses))
            {
                has_changed = true;
                if new.constant().is_some() {
                    substitution.replace(id, body.add(new));
                } else {
                    let old = &mut body[id];
                    (old.kind, old.flags, old.operands) = (new.kind, new.flags, new.operands);
                }
            }
        }
    }
    substitution.apply(body);
    has_changed
}

fn forwarded(body: &Body, value: &Value) -> Option<ValueId> {
    let (&first, rest) = value.operands.split_first()?;
    match (&value.kind, &body[first].kind) {
        (Kind::GetElementPtr(_), _) => {
            let adds_nothing = rest.iter().all(|&index| body[index].bits() == Some(0));
            (adds_nothing && body[first].ty == value.ty).then_some(first)
        }
        (Kind::ExtractValue(read), Kind::InsertValue(written)) if read == written => {
            Some(body[first].operands[1])
        }
        _ => None,
    }
}

/// One address for two in turn that each take a constant number of steps of one size.
fn merged_address(body: &mut Body, id: ValueId, uses: &[u32]) -> Option<Value> {
    let (outer, &[between, j]) = (&body[id], &body[id].operands[..]) else { return None };
    let (inner, &[base, i]) = (&body[between], &body[between].operands[..]) else { return None };
    let (&Kind::GetElementPtr(step), &Kind::GetElementPtr(first_step)) = (&outer.kind, &inner.kind)
    else {
        return None;
    };
    let (ty, index) = (outer.ty, body[j].ty);
    if (first_step, body[base].ty, body[i].ty, uses[between.index()]) != (step, ty, index, 1) {
        return None;
    }
    let [i, j] = [body[i].bits()?, body[j].bits()?].map(|it| Bits::new(index.scalar_bits(), it));
    let sum = (i + j).known().filter(|_| !i.sadd_overflows(j).is_true())?;
    // Only within one object is the whole offset sure not to wrap.
    let common = (outer.flags & inner.flags).without(Flags::NUW);
    let flags = if common.contains(Flags::INBOUNDS) { common } else { Flags::NONE };
    let sum = body.add_constant(index, Constant::Bits(sum));
    Some(Value::new(Kind::GetElementPtr(step), ty, &[base, sum]).with_flags(flags))
}
