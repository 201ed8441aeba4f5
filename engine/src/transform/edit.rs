//! Edits that passes share. Bodies keep no use lists, so edits are gathered and applied in a sweep.

use smallvec::SmallVec;

use super::Builder;
use crate::cfg::reverse_postorder;
use crate::ir::{BlockId, Body, Kind, Operands, Type, Value, ValueId};

/// Values that are to be replaced by others.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    targets: Vec<ValueId>,
}

impl Substitution {
    /// Makes every use of `old` one of `new`.
    pub fn replace(&mut self, old: ValueId, new: ValueId) {
        let new = self.resolve(new);
        self.targets.extend((self.targets.len()..=old.index()).map(ValueId::new));
        self.targets[old.index()] = new;
    }

    /// What stands for `value` by now.
    #[inline]
    pub fn resolve(&mut self, mut value: ValueId) -> ValueId {
        while let Some(&next) = self.targets.get(value.index()).filter(|&&next| next != value) {
            self.targets[value.index()] = *self.targets.get(next.index()).unwrap_or(&next);
            value = next;
        }
        value
    }

    /// Brings one instruction's operands up to date.
    #[inline]
    pub fn update(&mut self, value: &mut Value) {
        for operand in &mut value.operands {
            *operand = self.resolve(*operand);
        }
    }

    /// Rewrites every use, and takes the replaced instructions out of their blocks.
    pub fn apply(mut self, body: &mut Body) {
        if self.targets.is_empty() {
            return;
        }
        for block in &mut body.blocks {
            block.instructions.retain(|&id| {
                self.update(&mut body.values[id.index()]);
                self.resolve(id) == id
            });
        }
    }
}

/// By value: how many operands of instructions it is.
pub fn use_counts(body: &Body) -> Vec<u32> {
    let mut uses = vec![0; body.values.len()];
    let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
    instructions.flat_map(|&id| &body[id].operands).for_each(|operand| uses[operand.index()] += 1);
    uses
}

/// A block's last instruction.
pub(crate) fn terminator(body: &Body, block: BlockId) -> Option<ValueId> {
    body[block].instructions.last().copied()
}

/// The phis at the start of a block.
pub(crate) fn phis(body: &Body, block: BlockId) -> SmallVec<[ValueId; 8]> {
    let is_phi = |id: &ValueId| matches!(body[*id].kind, Kind::Phi(_));
    body[block].instructions.iter().copied().take_while(is_phi).collect()
}

/// Empties a phi, and gives each of its predecessors with the value from there.
pub(crate) fn take_incoming(phi: &mut Value) -> impl Iterator<Item = (BlockId, ValueId)> + use<> {
    let blocks = match &mut phi.kind {
        Kind::Phi(blocks) => std::mem::take(blocks),
        _ => SmallVec::new(),
    };
    blocks.into_iter().zip(std::mem::take(&mut phi.operands))
}

/// Makes the edges from `source` to `old` go to `new`. Phis are left as they are.
pub(crate) fn redirect(body: &mut Body, source: BlockId, old: BlockId, new: BlockId) {
    if let Some(last) = terminator(body, source) {
        body[last].successors_mut().iter_mut().filter(|to| **to == old).for_each(|to| *to = new);
    }
}

/// After blocks were split or joined, makes phis name the one that now ends each: `ends[block]`.
/// An edge that is still there, such as one into a new loop, is left alone.
pub fn rename_predecessors(body: &mut Body, ends: &[BlockId]) {
    for block in body.block_ids() {
        for phi in phis(body, block) {
            let Kind::Phi(mut sources) = std::mem::replace(&mut body[phi].kind, Kind::Return)
            else {
                continue;
            };
            for source in &mut sources {
                let end = *ends.get(source.index()).unwrap_or(source);
                if end != *source && !body.successors(*source).contains(&block) {
                    *source = end;
                }
            }
            body[phi].kind = Kind::Phi(sources);
        }
    }
}

/// Offers each instruction to `expand`, which may emit code and new blocks in its place and give the
/// value that stands for it. If it gives none, the instruction stays.
pub fn expand_each<E>(
    body: &mut Body,
    mut expand: impl FnMut(&mut Builder, ValueId) -> Result<Option<ValueId>, E>,
) -> Result<(), E> {
    let mut builder = Builder::new(body);
    let (mut substitution, mut ends) = (Substitution::default(), Vec::new());
    for block in builder.block_ids() {
        for id in builder.restart(block) {
            match expand(&mut builder, id)? {
                Some(value) => substitution.replace(id, value),
                None => builder.place(id),
            }
        }
        ends.push(builder.block);
    }
    substitution.apply(body);
    rename_predecessors(body, &ends);
    Ok(())
}

/// Takes out the instructions that no side effect depends on.
pub fn remove_dead(body: &mut Body) {
    let mut live = vec![false; body.values.len()];
    let mut pending = Vec::new();
    for block in body.blocks.iter().rev() {
        for &root in block.instructions.iter().rev().filter(|&&id| body[id].has_side_effects()) {
            pending.push(root);
            live[root.index()] = true;
            while let Some(id) = pending.pop() {
                for &operand in &body[id].operands {
                    if !std::mem::replace(&mut live[operand.index()], true) {
                        pending.push(operand);
                    }
                }
            }
        }
    }
    for block in &mut body.blocks {
        block.instructions.retain(|id| live[id.index()]);
    }
}

/// Drops unreachable blocks and unused entries, and numbers the rest in reverse postorder.
///
/// Of the parameters, those that are used come first, numbered anew. Gives their old numbers.
pub fn compact(body: &mut Body) -> Vec<u32> {
    const DROPPED: ValueId = ValueId::new(u32::MAX as usize);
    let order = reverse_postorder(body);
    let mut block_ids = vec![Body::ENTRY; body.blocks.len()];
    let mut value_ids = vec![DROPPED; body.values.len()];
    let (mut kept, mut parameters) = (Vec::with_capacity(body.values.len()), Vec::new());
    for (place, &block) in order.iter().enumerate() {
        block_ids[block.index()] = BlockId::new(place);
        for &id in &body[block].instructions {
            for &operand in &body[id].operands {
                match body[operand].kind {
                    _ if value_ids[operand.index()] != DROPPED => continue,
                    Kind::Param(number) => parameters.push((number, operand)),
                    Kind::Constant(_) => kept.push(operand),
                    _ => continue,
                }
                value_ids[operand.index()] = operand;
            }
            kept.push(id);
        }
    }
    parameters.sort_unstable();
    for (place, &(_, id)) in parameters.iter().enumerate() {
        body[id].kind = Kind::Param(place as u32);
    }
    kept.splice(0..0, parameters.iter().map(|&(_, id)| id));
    for (place, id) in kept.iter().enumerate() {
        value_ids[id.index()] = ValueId::new(place);
    }

    let renumber = |ids: &mut [ValueId]| ids.iter_mut().for_each(|id| *id = value_ids[id.index()]);
    let relabel = |ids: &mut [BlockId]| ids.iter_mut().for_each(|id| *id = block_ids[id.index()]);
    let values = kept.iter().map(|&id| {
        let mut value = std::mem::replace(&mut body[id], Value::new(Kind::Return, Type::VOID, &[]));
        renumber(&mut value.operands);
        relabel(value.successors_mut());
        if let Kind::Phi(sources) = &mut value.kind {
            relabel(sources);
        }
        value
    });
    // Selection adds about as many again, and growing the list would copy it.
    let mut compacted = Vec::with_capacity(2 * kept.len() + 16);
    compacted.extend(values);
    body.values = compacted;
    let blocks = order.iter().map(|&id| {
        let mut block = std::mem::take(&mut body[id]);
        renumber(&mut block.instructions);
        block
    });
    body.blocks = blocks.collect();
    parameters.into_iter().map(|(number, _)| number).collect()
}

/// The one value that a phi passes on, if it has only one beside itself.
pub(crate) fn sole_value(phi: ValueId, operands: &Operands) -> Option<ValueId> {
    let mut others = operands.iter().copied().filter(|&operand| operand != phi);
    others.next().filter(|&first| others.all(|other| other == first))
}
