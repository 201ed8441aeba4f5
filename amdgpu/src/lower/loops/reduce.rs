//! Strength reduction: gives the dearest affine values of a loop counters of their own.

use std::collections::BTreeMap;

use eggfold_engine::ir::{Kind, Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{add, mul, or, sext, trunc, zext};
use rustc_hash::FxHashSet;

use super::affine::{Affines, INSTRUCTION};
use super::polynomial::{Extension, Polynomial};
use super::{Editor, Shape};
use crate::target::ops::{load_global, load_scalar, load_uniform, store_global};

/// The most registers that the new counters of one loop may take, of each kind.
const MOST_VGPRS: u32 = 8;
const MOST_SGPRS: u32 = 12;

/// The ops for which a poison address, their first operand, is undefined behaviour.
const ACCESSES: [Op; 4] = [load_global::OP, load_scalar::OP, load_uniform::OP, store_global::OP];

/// Values that differ only by constants, and so can share a counter.
#[derive(Default)]
struct Family {
    /// Each with its constant.
    members: Vec<(ValueId, i64)>,
    cost: u32,
}

/// How to compute values as they are in a loop's first iteration.
#[derive(Clone, Copy)]
struct FirstIteration<'a> {
    shape: &'a Shape,
    affines: &'a Affines,
    /// What is applied to the value.
    extension: Extension,
    /// No dword in the value overflows there.
    is_sure: bool,
}

impl Editor<'_> {
    /// Says whether it added a counter.
    pub(super) fn reduce_strength(&mut self, shape: &Shape) -> bool {
        let affines = self.affines(shape);
        let mut families: Vec<_> = self.families(shape, &affines).into_iter().collect();
        families.sort_by_key(|(_, family)| std::cmp::Reverse(family.cost));
        let (mut room, mut sure) = ([MOST_VGPRS, MOST_SGPRS], None);
        let mut replacements = Vec::new();
        for ((width, polynomial), Family { members, cost }) in families {
            let (is_scalar, registers) = (self.is_scalar(members[0].0), width / 32);
            let room = &mut room[usize::from(is_scalar)];
            // A new counter must save more than its step, or it only takes registers.
            if cost < registers * INSTRUCTION + INSTRUCTION / 2 + u32::from(!is_scalar)
                || *room < registers
            {
                continue;
            }
            *room -= registers;
            let sure = sure.get_or_insert_with(|| self.sure_addresses(shape));
            let model = members.iter().find(|it| sure.contains(&it.0));
            let (is_sure, &(model, own)) = (model.is_some(), model.unwrap_or(&members[0]));
            let (ty, lowest) =
                (Type::int(width), members.iter().map(|it| it.1).fold(own, i64::min));
            let at =
                FirstIteration { shape, affines: &affines, extension: Extension::None, is_sure };
            let first = self.first_value(at, model);
            let back = self.builder.bits(ty, lowest.wrapping_sub(own) as u128);
            let start = self.append(shape.preheader, add::OP, ty, &[first, back]);
            let step = polynomial.step(&self.builder, &affines);
            let step = self.evaluate(shape, &affines, &step, ty);
            let counter = self.add_counter(shape, start, step);
            replacements
                .extend(members.iter().map(|it| (it.0, counter.phi, it.1.wrapping_sub(lowest))));
        }
        // One member may be an operand of another family's, whose start is copied from it.
        for &(member, counter, offset) in &replacements {
            let offset = self.builder.bits(self.builder[member].ty, offset as u128);
            let value = &mut self.builder[member];
            (value.kind, value.flags) = (Kind::Op(add::OP), Flags::NONE);
            value.operands = [counter, offset][..].into();
        }
        !replacements.is_empty()
    }

    /// The affine values that something else uses, by their width and their polynomial.
    fn families(&self, shape: &Shape, affines: &Affines) -> BTreeMap<(u32, Polynomial), Family> {
        let mut families = BTreeMap::<_, Family>::new();
        for &id in &affines.varying {
            let outer_uses =
                self.uses(id).saturating_sub(affines.inner_uses.get(&id).copied().unwrap_or(0));
            let value = &self.builder[id];
            let is_next = value
                .operands
                .iter()
                .any(|it| affines.counters.get(it).is_some_and(|it| it.next == id));
            if outer_uses == 0 || is_next {
                continue;
            }
            let mut polynomial = Polynomial::of(&self.builder, id, Extension::None, affines);
            let (width, constant) = (value.ty.scalar_bits(), polynomial.take_constant() as i64);
            let family = families.entry((width, polynomial)).or_default();
            family.members.push((id, (constant << (64 - width)) >> (64 - width)));
            let always_runs =
                self.homes[id.index()].is_some_and(|it| self.cfg.dominates(it, shape.latch));
            let share = affines.values[&id].cost * outer_uses / self.uses(id);
            family.cost += if always_runs { share } else { share * 2 / 3 };
        }
        families
    }

    /// The addresses that every iteration accesses. If a second iteration starts, they were not poison
    /// in the first.
    fn sure_addresses(&self, shape: &Shape) -> FxHashSet<ValueId> {
        let blocks = shape.blocks.iter().filter(|&&block| self.cfg.dominates(block, shape.latch));
        let values = blocks
            .flat_map(|&block| &self.builder[block].instructions)
            .map(|&id| &self.builder[id]);
        let accesses = values.filter(|value| value.op().is_some_and(|op| ACCESSES.contains(&op)));
        accesses.map(|access| access.operands[0]).collect()
    }

    /// Computes in the preheader what a value is in the first iteration.
    ///
    /// A dword may overflow there and be fine later, if that iteration does not use it. So unless it is
    /// sure not to, an extension is applied to the parts of the dword and not to their sum.
    fn first_value(&mut self, at: FirstIteration<'_>, id: ValueId) -> ValueId {
        let FirstIteration { shape, affines, extension, is_sure } = at;
        let given = match affines.counters.get(&id) {
            Some(counter) => counter.start,
            None if affines.varies(id) => {
                return match Extension::of(&self.builder, id, affines).filter(|_| !is_sure) {
                    Some(extension) => {
                        let dword = self.builder[id].operands[0];
                        self.first_value(FirstIteration { extension, ..at }, dword)
                    }
                    None => self.copy(at, id),
                };
            }
            None if self.is_outside(id, shape) => id,
            None => {
                self.copy(FirstIteration { extension: Extension::None, is_sure: true, ..at }, id)
            }
        };
        match extension {
            Extension::None => given,
            Extension::Signed => self.append(shape.preheader, sext::OP, Type::I64, &[given]),
            Extension::Unsigned => self.append(shape.preheader, zext::OP, Type::I64, &[given]),
        }
    }

    /// An instruction of the loop on the first values of its operands, without its flags.
    fn copy(&mut self, at: FirstIteration<'_>, id: ValueId) -> ValueId {
        let (mut operands, ty) = (self.builder[id].operands.clone(), self.builder[id].ty);
        for operand in &mut operands {
            *operand = self.first_value(at, *operand);
        }
        // Parts that have no bit in common later may have one at first.
        let op = self.builder[id].op().filter(|&op| op != or::OP || !at.affines.varies(id));
        let ty = if at.extension == Extension::None { ty } else { Type::I64 };
        self.append(at.shape.preheader, op.unwrap_or(add::OP), ty, &operands)
    }

    /// Computes a polynomial of invariants in the preheader.
    fn evaluate(
        &mut self,
        shape: &Shape,
        affines: &Affines,
        polynomial: &Polynomial,
        ty: Type,
    ) -> ValueId {
        let mut sum = None;
        for (product, &coefficient) in &polynomial.0 {
            let mut term = None;
            for factor in product {
                let at =
                    FirstIteration { shape, affines, extension: factor.extension, is_sure: true };
                let mut value = self.first_value(at, factor.value);
                if self.builder[value].ty != ty {
                    value = self.append(shape.preheader, trunc::OP, ty, &[value]);
                }
                term =
                    Some(term.map_or(value, |it| {
                        self.append(shape.preheader, mul::OP, ty, &[it, value])
                    }));
            }
            let coefficient = self.builder.bits(ty, coefficient.into());
            let term = term.map_or(coefficient, |it| {
                self.append(shape.preheader, mul::OP, ty, &[it, coefficient])
            });
            sum =
                Some(sum.map_or(term, |it| self.append(shape.preheader, add::OP, ty, &[it, term])));
        }
        sum.unwrap_or_else(|| self.builder.bits(ty, 0))
    }
}
