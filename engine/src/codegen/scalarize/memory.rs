//! Scalarizes memory accesses. It takes a load or a store of a vector or an aggregate, and gives
//! one access for each scalar. A back end merges them again as its instructions allow.

use smallvec::{SmallVec, smallvec};

use super::{Leaf, Outcome, Parts, Scalarizer};
use crate::ir::{Access, Kind, Ordering, Type, Value, ValueId};
use crate::op::Flags;
use crate::op::condition::names::Eq;
use crate::transform::limbs::{Wide, recut};

type Leaves = SmallVec<[Leaf; 4]>;

/// Metadata that no later pass reads. An access that has no other is copied without notes.
const UNREAD_METADATA: [&str; 5] = ["tbaa", "dbg", "noundef", "alias.scope", "noalias"];

impl Scalarizer<'_> {
    pub(super) fn load(&mut self, access: &Access, value: &Value) -> Outcome<Parts> {
        let address = self.scalar(value.operands[0])?;
        let packed = self.packed_form(value.ty);
        let mut parts = Parts::new();
        for leaf in self.stored_leaves(packed.clone(), value.ty, access)? {
            let (address, access) = self.locate(address, access, &leaf);
            let mut load = Value::new(Kind::Load(access), leaf.ty, &[address]);
            if packed.is_none() {
                keep_notes(value, &mut load);
            }
            parts.push(self.emit(load));
        }
        match packed.map(|leaves| leaves.len()) {
            None => Ok(parts),
            Some(1) => self.reshape(&parts, value.ty),
            Some(_) => Ok(self.recut(&parts, &self.leaves(value.ty)?)),
        }
    }

    pub(super) fn store(&mut self, access: &Access, value: &Value) -> Outcome<Parts> {
        let address = self.scalar(value.operands[1])?;
        let (ty, mut parts) = (self.source[value.operands[0]].ty, self.parts(value.operands[0])?);
        let packed = self.packed_form(ty);
        match packed.as_deref() {
            None => {}
            Some([whole]) => parts = self.frozen_as(&parts, whole.ty)?,
            Some(limbs) => {
                let frozen: Parts = parts.iter().map(|&part| self.builder.frozen(part)).collect();
                parts = self.recut(&frozen, limbs);
            }
        }
        for (leaf, part) in self.stored_leaves(packed, ty, access)?.iter().zip(parts) {
            let (address, access) = self.locate(address, access, leaf);
            let mut store = Value::new(Kind::Store(access), Type::VOID, &[part, address]);
            keep_notes(value, &mut store);
            self.emit(store);
        }
        Ok(Parts::new())
    }

    pub(super) fn compare_exchange(&mut self, value: &Value) -> Outcome<Parts> {
        let operands = self.all_parts(&value.operands)?.concat();
        let [_, expected, _] = operands[..] else {
            return Err(self.refuse("a `cmpxchg` of vectors"));
        };
        let old = self.emit(Value::new(value.kind.clone(), self.builder[expected].ty, &operands));
        Ok(smallvec![old, self.builder.compare(Eq, old, expected)])
    }

    /// The integer, or the limbs of it, that holds a vector whose lanes are not whole bytes.
    fn packed_form(&self, ty: Type) -> Option<Leaves> {
        let types = &self.module.types;
        let (element, Some((_, false))) = types.lanes_of(ty) else { return None };
        if types.bits_of(element).is_multiple_of(8)
            || ty.is_compound() && Wide::of(types, ty).is_none()
        {
            return None;
        }
        let leaf = |(ty, bit_offset)| Leaf { ty, bit_offset, lane: None };
        Some(match types.bits_of(ty) {
            bits @ ..=128 => smallvec![leaf((Type::int(bits as u32), 0))],
            _ => Wide::packed(types, ty)?.limbs().map(leaf).collect(),
        })
    }

    fn recut(&mut self, parts: &[ValueId], leaves: &[Leaf]) -> Parts {
        recut(self, parts, &leaves.iter().map(|leaf| leaf.ty).collect::<Vec<_>>()).into()
    }

    fn stored_leaves(&self, packed: Option<Leaves>, ty: Type, access: &Access) -> Outcome<Leaves> {
        let leaves = packed.map_or_else(|| self.leaves(ty), Ok)?;
        if leaves.len() > 1 && access.ordering != Ordering::NotAtomic {
            return Err(self.refuse("an atomic access to a vector or a wide integer"));
        }
        if leaves.iter().any(|leaf| !leaf.bit_offset.is_multiple_of(8)) {
            return Err(self.refuse("an access to this many lanes that are not whole bytes"));
        }
        Ok(leaves)
    }

    fn locate(&mut self, address: ValueId, access: &Access, leaf: &Leaf) -> (ValueId, Access) {
        let bytes = leaf.bit_offset / 8;
        self.neighbours.note_access(self.displacement(address).map_or(address, |found| found.base));
        let access = Access { align: access.align.at_offset(bytes), ..access.clone() };
        (self.displaced(address, bytes.into(), Flags::INBOUNDS | Flags::NUW), access)
    }
}

fn keep_notes(from: &Value, to: &mut Value) {
    let Some(notes) = &from.notes else { return };
    // The range of a wide integer says nothing of one limb.
    if from.ty.is_compound() && from.range().is_some() {
        return;
    }
    if from.range().is_some()
        || notes.metadata.iter().any(|it| !UNREAD_METADATA.contains(&&*it.kind))
    {
        to.notes = Some(notes.clone());
    }
}
