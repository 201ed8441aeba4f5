//! Emits the memory ops for groups of accesses. It takes the groups that the first sweep found, and
//! replaces their members by wide accesses. A group of loads is emitted where its first member was,
//! and a group of stores where its last was.

use eggfold_engine::ir::{Body, Kind, Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{add, and, extractelement, trunc};
use eggfold_engine::transform::{Builder, Substitution};
use smallvec::{SmallVec, smallvec};

use super::groups::{Group, Member, Span, Treatment};
use super::pieces::{self, Piece, carrier};
use super::transfers::{Limits, Transfer, cover, pair_offsets};
use super::{Context, Survey, ordering};
use crate::lower::prepare::provenance::Space;
use crate::lower::uniformity::Estimate;
use crate::target::mir::Policy;
use crate::target::ops::*;
use crate::target::subtarget::Feature;

/// Global memory takes any alignment from gfx9 on, if the runtime has turned that mode on.
const UNALIGNED: &[(i64, u64)] = &[(1, 1), (2, 1), (4, 1), (8, 1), (12, 1), (16, 1)];
/// So does LDS, but a wide access that is not aligned is slower than a pair of narrow ones.
const ALIGNED_PAST_A_DWORD: &[(i64, u64)] = &[(1, 1), (2, 1), (4, 1), (8, 8), (12, 16), (16, 16)];
const DWORD_ALIGNED: &[(i64, u64)] = &[(1, 1), (2, 2), (4, 4), (8, 4), (12, 4), (16, 4)];
const NATURALLY_ALIGNED: &[(i64, u64)] = &[(1, 1), (2, 2), (4, 4), (8, 8), (12, 16), (16, 16)];
/// Buffer instructions see the lanes' scratch interleaved dword by dword.
const UP_TO_A_DWORD: &[(i64, u64)] = &[(1, 1), (2, 2), (4, 4)];
const SCALAR: &[(i64, u64)] = &[(4, 4), (8, 4), (16, 4), (32, 4), (64, 4)];

/// The instructions that a group needs, and how many of its members are still to come.
struct Plan {
    op: Op,
    steps: SmallVec<[Step; 2]>,
    /// What has been loaded, or is to be stored.
    pieces: SmallVec<[Piece; 4]>,
}

struct Step {
    transfer: Transfer,
    /// The number of members that a store waits for, or one for a load that is not done.
    waiting: usize,
}

struct Emitter<'a> {
    builder: Builder<'a>,
    context: &'a Context<'a>,
    substitution: Substitution,
}

pub(super) fn emit(builder: Builder, context: &Context, mut survey: Survey) {
    let mut emitter = Emitter { builder, context, substitution: Substitution::default() };
    let plan = |group: &mut Group| emitter.plan(group, survey.uniformities[group.key.base]);
    let mut plans: Vec<Plan> = survey.groups.iter_mut().map(plan).collect();
    let mut treatments = survey.treatments.iter();
    for &block in context.order {
        let instructions = emitter.builder.restart(block);
        for &group in survey.hoisted.iter().filter(|_| block == Body::ENTRY) {
            emitter.load_all(
                &survey.groups[group],
                &mut plans[group],
                Span { start: 0, end: i64::MAX },
            );
        }
        for id in instructions {
            let (first_new, position) =
                (emitter.builder.values.len(), emitter.builder[id].position);
            let ordered = ordering::access_of(&emitter.builder[id]);
            let is_fence = matches!(emitter.builder[id].kind, Kind::Fence(_));
            if let Some(access) =
                ordered.as_ref().filter(|it| !(is_fence && it.ordering.acquires()))
            {
                ordering::release(&mut emitter.builder, access);
            }
            match emitter.builder[id].kind {
                Kind::Load(_) | Kind::Store(_) => match treatments.next() {
                    Some(&Treatment::Forwarded(store)) => emitter.forward(store, id),
                    Some(Treatment::Grouped { group, member }) => {
                        emitter.member(&survey.groups[*group], &mut plans[*group], member)
                    }
                    None => unreachable!("the survey met the same accesses"),
                },
                Kind::AtomicRmw(..) | Kind::CmpXchg(_) => {
                    emitter.atomic(id, survey.is_used[id.index()])
                }
                Kind::Fence(_) => {}
                _ => emitter.builder.place(id),
            }
            ordered.inspect(|access| {
                ordering::acquire(&mut emitter.builder, access, is_fence, context.description)
            });
            emitter.builder.values[first_new..].iter_mut().for_each(|new| new.position = position);
        }
    }
    emitter.substitution.apply(&mut emitter.builder);
}

impl Emitter<'_> {
    fn plan(&self, group: &mut Group, base: Estimate) -> Plan {
        group.members.sort_by_key(|member| member.span.start);
        let (op, limits) =
            self.scalar_load(group, base).unwrap_or_else(|| self.vector_access(group));
        let waits_for = |transfer: &Transfer| match group.key.is_store {
            true => group.members.iter().filter(|member| transfer.overlaps(member.span)).count(),
            false => 1,
        };
        let step = |transfer| Step { transfer, waiting: waits_for(&transfer) };
        let steps = cover(&group.members, &limits).into_iter().map(step).collect();
        Plan { op, steps, pieces: SmallVec::new() }
    }

    fn scalar_load(&self, group: &Group, base: Estimate) -> Option<(Op, Limits)> {
        let is_aligned = group.members.iter().any(|member| member.align.bytes() >= 4);
        let has_dword = || group.members.iter().map(|member| member.span.size()).sum::<i64>() >= 4;
        let (op, sizes) = match base {
            _ if !group.key.is_unwritten || !is_aligned => return None,
            Estimate::Uniform => (load_uniform::OP, SCALAR),
            Estimate::Unknown if has_dword() => (load_scalar::OP, &SCALAR[..3]),
            _ => return None,
        };
        let readable_end =
            self.context.readable_bytes(&self.builder[group.key.base]).unwrap_or(i64::MIN);
        Some((
            op,
            Limits { spans_gaps: true, rounds_up: true, readable_end, ..Limits::exact(sizes) },
        ))
    }

    fn vector_access(&self, group: &Group) -> (Op, Limits) {
        let (key, has) = (group.key, |feature| self.context.subtarget.has(feature));
        let takes_unaligned = |feature| has(feature) && has(Feature::UnalignedAccessMode);
        // A flat access may reach scratch memory, and so has the same limit.
        let scratch = if has(Feature::WideScratchAccess) { DWORD_ALIGNED } else { UP_TO_A_DWORD };
        let (ops, sizes) = match key.origin.space {
            Space::Global | Space::Constant => (
                [load_global::OP, store_global::OP],
                if takes_unaligned(Feature::UnalignedGlobalAccess) {
                    UNALIGNED
                } else {
                    DWORD_ALIGNED
                },
            ),
            Space::Local => (
                [load_local::OP, store_local::OP],
                if takes_unaligned(Feature::UnalignedLdsAccess) {
                    ALIGNED_PAST_A_DWORD
                } else {
                    NATURALLY_ALIGNED
                },
            ),
            Space::Private => ([load_private::OP, store_private::OP], scratch),
            Space::Flat => ([load_flat::OP, store_flat::OP], scratch),
        };
        let is_plain = !key.policy.has(Policy::VOLATILE);
        let spans_gaps = is_plain && ops[0] == load_global::OP && !key.is_store;
        let has_pairs = is_plain && key.origin.space == Space::Local;
        (ops[usize::from(key.is_store)], Limits { spans_gaps, has_pairs, ..Limits::exact(sizes) })
    }

    fn forward(&mut self, store: ValueId, load: ValueId) {
        let (value, ty) = (self.builder[store].operands[0], self.builder[load].ty);
        let span = Span::new(0, ty.scalar_bits().div_ceil(8).into());
        let value = pieces::scalar(&mut self.builder, &[Piece { span, value }], span, ty);
        self.substitution.replace(load, value);
    }

    fn atomic(&mut self, id: ValueId, is_used: bool) {
        let (space, sum) =
            (self.context.targets[&id].space, &self.builder[self.builder[id].operands[0]]);
        if let (Space::Flat, true, &[base, step]) =
            (space, sum.op() == Some(add::OP), &sum.operands[..])
            && let Some(offset) = self.builder.signed(step)
        {
            let flags = sum.flags;
            self.builder[id].operands[0] = self.address(base, offset as i64, flags, space);
        }
        if let Some(old) =
            ordering::atomic(&mut self.builder, id, space, is_used, self.context.subtarget)
        {
            self.substitution.replace(id, old);
        }
    }

    fn member(&mut self, group: &Group, plan: &mut Plan, member: &Member) {
        if !group.key.is_store {
            self.load_all(group, plan, member.span);
            let value = self.loaded_value(group, plan, member);
            return self.substitution.replace(member.id, value);
        }
        if !group.members.iter().any(|kept| kept.id == member.id) {
            return;
        }
        let value = self.substitution.resolve(self.builder[member.id].operands[0]);
        plan.pieces.push(Piece { span: member.span, value });
        for Step { transfer, waiting } in
            plan.steps.iter_mut().filter(|step| step.transfer.overlaps(member.span))
        {
            *waiting -= 1;
            if *waiting == 0 {
                self.store(group, plan.op, transfer, &plan.pieces);
            }
        }
    }

    /// Emits the loads that `span` needs, unless they are done.
    fn load_all(&mut self, group: &Group, plan: &mut Plan, span: Span) {
        let is_due = |step: &&mut Step| step.waiting > 0 && step.transfer.overlaps(span);
        for Step { transfer, waiting } in plan.steps.iter_mut().filter(is_due) {
            *waiting = 0;
            let (address, immediate) = self.operands(group, transfer);
            let size = transfer.first.size();
            let own_type = || {
                let exact = group.members.iter().find(|member| member.span == transfer.first)?;
                Some(self.builder[exact.id].ty).filter(|&ty| pieces::is_whole(ty))
            };
            let (op, ty) = match transfer.second {
                Some(_) => (load_local_pair::OP, carrier(size * 2)),
                None => (plan.op, own_type().unwrap_or(carrier(size))),
            };
            let value = self.builder.op(op, ty, &[address, immediate]);
            self.builder[value].set_noundef();
            if group.key.policy.has(Policy::VOLATILE) {
                self.builder.op(keep::OP, Type::VOID, &[value]);
            }
            if ty.lanes().is_none() {
                plan.pieces.push(Piece { span: transfer.first, value });
                continue;
            }
            for (lane, start) in
                (0..).zip(transfer.spans().flat_map(|span| (span.start..span.end).step_by(4)))
            {
                let lane = self.builder.word(lane);
                let word = self.builder.op(extractelement::OP, Type::I32, &[value, lane]);
                plan.pieces.push(Piece { span: Span::new(start, 4), value: word });
            }
        }
    }

    /// The value of one member, cut out of the wider load that covers it. The member's `!range`
    /// cannot go on that load, so it is kept as a narrower mask. This is free, since a mask is
    /// needed to cut the field out anyway.
    fn loaded_value(&mut self, group: &Group, plan: &Plan, member: &Member) -> ValueId {
        let (ty, range) = (self.builder[member.id].ty, self.builder[member.id].range());
        let value = pieces::scalar(&mut self.builder, &plan.pieces, member.span, ty);
        let Some((low, high)) = range.filter(|_| ty.is_int()) else { return value };
        if self.builder[value].op() != Some(trunc::OP) {
            if group.members.len() == 1 {
                self.builder[value].set_range(low, high);
            }
            return value;
        }
        if low >= high || high == 1 {
            return value;
        }
        let (word, mask) =
            (self.builder[value].operands[0], u128::MAX >> (high - 1).leading_zeros());
        let masked = self.builder.binary_with(and::OP, Flags::NONE, word, mask);
        let narrow = self.builder.op(trunc::OP, ty, &[masked]);
        self.builder[narrow].flags = Flags::NUW;
        narrow
    }

    fn store(&mut self, group: &Group, op: Op, transfer: &Transfer, stored: &[Piece]) {
        let (address, immediate) = self.operands(group, transfer);
        let mut operands: SmallVec<[ValueId; 4]> = smallvec![address];
        match transfer.second {
            Some(_) => operands.extend(
                transfer.spans().map(|span| pieces::integer(&mut self.builder, stored, span)),
            ),
            None => operands.push(pieces::data(&mut self.builder, stored, transfer.first)),
        }
        operands.push(immediate);
        self.builder.op(
            transfer.second.map_or(op, |_| store_local_pair::OP),
            Type::VOID,
            &operands,
        );
    }

    /// The address, and the policy or the offsets of a pair.
    fn operands(&mut self, group: &Group, transfer: &Transfer) -> (ValueId, ValueId) {
        let (base, first) = (group.key.base, transfer.first);
        let from = |start| Some((start, pair_offsets(first, transfer.second?, start)?));
        let (start, immediate) = from(0)
            .or_else(|| from(first.start))
            .unwrap_or((first.start, group.key.policy.0.into()));
        // If `base + 8` is `nuw` or `inbounds` for some member, so is `base + 4`. The address
        // therefore gets the flags of every member that ends beyond it.
        let further = group.members.iter().filter(|member| (0..member.span.end).contains(&start));
        let flags = further.fold(Flags::NONE, |all, member| all | member.flags);
        let address = self.address(base, start, flags, group.key.origin.space);
        (address, self.builder.word(immediate))
    }

    fn address(&mut self, base: ValueId, offset: i64, flags: Flags, space: Space) -> ValueId {
        let ty = self.builder[base].ty;
        match self.builder[base].bits() {
            Some(absolute) => self.builder.bits(ty, absolute.wrapping_add(offset as u128)),
            None if space == Space::Flat
                && offset != 0
                && flags.contains(Flags::INBOUNDS)
                && self.context.subtarget.has(Feature::FlatOffsets) =>
            {
                self.builder.binary_with(within_object::OP, Flags::NONE, base, offset as u128)
            }
            None => self.builder.binary_with(add::OP, flags & Flags::NUW, base, offset as u128),
        }
    }
}
