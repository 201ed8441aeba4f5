//! Merges and splits loads and stores into as few legal accesses as possible. It takes a body with
//! scalar accesses on integer addresses, and leaves the target's memory ops in their place.
//!
//! One sweep sorts the accesses into groups, and a second emits each group's instructions.

mod clobbers;
mod emit;
mod groups;
mod ordering;
mod pieces;
mod transfers;

use eggfold_engine::ir::{
    Access, Align, BlockId, Body, Function, Kind, Ordering, Position, Type, Value, ValueId,
};
use eggfold_engine::op::{Effect, Flags};
use eggfold_engine::ops::{add, mul, or, shl};
use eggfold_engine::transform::Builder;
use rustc_hash::FxHashMap;

use super::Source;
use super::provenance::{Origin, Space};
use crate::lower::uniformity::{Estimate, Uniformities};
use crate::target::abi::{Description, Input, lds, packet};
use crate::target::mir::Policy;
use crate::target::ops::{load_buffer, store_buffer};
use crate::target::subtarget::Subtarget;
use clobbers::Written;
use groups::{Group, Grouper, Key, Member, Span, Treatment};
pub(super) use ordering::reads_atomically;

/// A kernel with more bytes of arguments than this loads a struct's fields where it reads them.
const MOST_HOISTED_BYTES: u32 = 256;
/// How many constant additions are looked through to find a base.
const MOST_ADDITIONS: usize = 8;

pub(super) struct Context<'a> {
    pub(super) function: &'a Function,
    pub(super) subtarget: &'a Subtarget,
    pub(super) description: &'a Description,
    pub(super) sources: &'a [(Source, ValueId)],
    /// What each access reaches.
    pub(super) targets: &'a FxHashMap<ValueId, Origin>,
    pub(super) has_atomic_reads: bool,
    /// The blocks in reverse postorder.
    pub(super) order: &'a [BlockId],
}

impl Context<'_> {
    /// How many bytes from `base` on can always be read, if it is an input.
    fn readable_bytes(&self, base: &Value) -> Option<i64> {
        let Kind::Param(number) = base.kind else { return None };
        match self.sources[number as usize].0 {
            Source::Input(Input::DispatchPtr) => Some(packet::BYTES.into()),
            Source::Input(Input::KernargPtr) => Some(self.description.kernarg_bytes().into()),
            _ => None,
        }
    }
}

/// What the first sweep finds.
struct Survey {
    groups: Vec<Group>,
    /// The groups that are loaded on entry: arguments, and the dispatch packet.
    hoisted: Vec<usize>,
    /// That of each load and store, in order.
    treatments: Vec<Treatment>,
    uniformities: Uniformities<Estimate>,
    is_used: Vec<bool>,
}

pub(super) fn lower(body: &mut Body, context: &Context) {
    let mut builder = Builder::new(body);
    let zeros = [Type::I32, Type::I64].map(|ty| builder.bits(ty, 0));
    let is_divergent = |number: usize| context.sources.get(number).map(|it| it.0.is_divergent());
    let survey = Survey {
        groups: Vec::new(),
        hoisted: Vec::new(),
        treatments: Vec::with_capacity(context.targets.len()),
        uniformities: Uniformities::new(&builder, is_divergent, Estimate::Unknown),
        is_used: vec![false; builder.values.len()],
    };
    let mut surveyor =
        Surveyor { builder: &builder, context, zeros, grouper: Grouper::default(), survey };
    let starts = clobbers::at_block_starts(&builder, context);
    for &block in context.order {
        surveyor.block(block, starts[block.index()]);
    }
    let survey = Survey { groups: surveyor.grouper.groups, ..surveyor.survey };
    emit::emit(builder, context, survey);
    // An `add` that came from a `getelementptr` has carried `inbounds` until now, for the grouping
    // above. That is not a valid flag of `add`, so it is dropped here.
    body.values.iter_mut().for_each(|value| value.flags = value.flags.without(Flags::INBOUNDS));
}

/// An address as a base and a small constant.
struct Address {
    base: ValueId,
    offset: i64,
    /// The flags of the addition `base + offset`: `nuw`, and with that perhaps `inbounds`.
    flags: Flags,
}

struct Surveyor<'a> {
    builder: &'a Builder<'a>,
    context: &'a Context<'a>,
    /// The bases of constant addresses of 32 and 64 bits.
    zeros: [ValueId; 2],
    grouper: Grouper,
    survey: Survey,
}

impl Surveyor<'_> {
    fn block(&mut self, block: BlockId, mut written: Written) {
        self.grouper.close_all();
        for &id in &self.builder[block].instructions {
            let value = &self.builder[id];
            value.operands.iter().for_each(|operand| self.survey.is_used[operand.index()] = true);
            // Phis and results that depend on the active lanes are settled only by the flow plan.
            let at_least = match &value.kind {
                Kind::Load(access) | Kind::Store(access) => self.access(id, access, block, written),
                Kind::Op(op) if *op == load_buffer::OP || *op == store_buffer::OP => {
                    self.grouper.pass(Origin::anywhere_in(Space::Global), *op == store_buffer::OP);
                    Estimate::Unknown
                }
                Kind::Op(op) => match op.effect() {
                    Effect::Writes => self.barrier(),
                    Effect::Pure | Effect::Traps => Estimate::Uniform,
                    _ => Estimate::Unknown,
                },
                Kind::Phi(_) => Estimate::Unknown,
                Kind::ExtractValue(_) => Estimate::Uniform,
                _ => self.barrier(),
            };
            self.survey.uniformities.visit(id, value, at_least);
            written.step(self.builder, self.context, id);
        }
    }

    fn barrier(&mut self) -> Estimate {
        self.grouper.close_all();
        Estimate::Divergent
    }

    /// Decides how a load or a store is to be emitted. Returns how much its result may vary between
    /// lanes even if its address is uniform.
    fn access(
        &mut self,
        id: ValueId,
        access: &Access,
        block: BlockId,
        written: Written,
    ) -> Estimate {
        let (value, origin) = (&self.builder[id], self.context.targets[&id]);
        let is_store = matches!(value.kind, Kind::Store(_));
        let Address { base, offset, flags } = self.split(value.operands[usize::from(is_store)]);
        let ty = if is_store { self.builder[value.operands[0]].ty } else { value.ty };
        let span = Span::new(offset, ty.scalar_bits().div_ceil(8).into());
        let evident = match origin.space {
            Space::Local => self.alignment(base, MOST_ADDITIONS / 2).at_offset(offset as u64),
            _ => access.align,
        };
        let member = Member { id, span, align: access.align.max(evident), flags };

        let is_ordered = access.volatile || access.ordering != Ordering::NotAtomic;
        let is_vouched =
            || value.has_metadata("invariant.load") || value.has_metadata("amdgpu.noclobber");
        let is_unwritten = !is_store
            && !is_ordered
            && matches!(origin.space, Space::Global | Space::Constant)
            && (written.spares(origin, self.context) || is_vouched());
        let (policy, source) = match () {
            _ if access.ordering != Ordering::NotAtomic => (Policy::VOLATILE, Position::UNKNOWN),
            _ if access.volatile => (Policy::VOLATILE, value.position),
            _ if value.has_metadata("nontemporal") => {
                (Policy::streaming(self.context.subtarget), Position::UNKNOWN)
            }
            _ => (Policy::default(), Position::UNKNOWN),
        };
        let key = Key { base, origin, is_store, is_unwritten, policy, source };
        let treatment = match () {
            _ if is_ordered => self.grouper.ordered(key, member),
            _ if is_store => self.grouper.store(key, member),
            _ if self.is_hoisted(key, span, block) => self.hoist(key, member),
            _ => self.grouper.load(key, member),
        };
        self.survey.treatments.push(treatment);
        if is_unwritten { Estimate::Uniform } else { Estimate::Unknown }
    }

    /// The alignment that the last few ops of an address give it.
    fn alignment(&self, address: ValueId, depth: usize) -> Align {
        let value = &self.builder[address];
        let of = |index: usize| self.alignment(value.operands[index], depth - 1).bytes();
        let bytes = match (value.bits(), value.op().filter(|_| depth > 0)) {
            (Some(bits), _) => bits as u64,
            (_, Some(op)) if op == add::OP || op == or::OP => of(0).min(of(1)),
            (_, Some(op)) if op == mul::OP => of(0) * of(1),
            (_, Some(op)) if op == shl::OP => {
                of(0) << self.builder[value.operands[1]].bits().unwrap_or(0).min(4)
            }
            _ => 1,
        };
        Align::of(bytes | lds::WIDEST_ACCESS)
    }

    fn is_hoisted(&self, key: Key, span: Span, block: BlockId) -> bool {
        let Some(readable) = self.context.readable_bytes(&self.builder[key.base]) else {
            return false;
        };
        let is_cheap = || {
            let explicit = self.context.description.explicit_bytes();
            explicit <= MOST_HOISTED_BYTES || span.start >= explicit.into()
        };
        key.is_unwritten
            && span.start >= 0
            && span.end <= readable
            && (block == Body::ENTRY || is_cheap())
    }

    fn hoist(&mut self, key: Key, member: Member) -> Treatment {
        let groups = &mut self.grouper.groups;
        let known =
            self.survey.hoisted.iter().copied().find(|&group| groups[group].key.base == key.base);
        let group = known.unwrap_or_else(|| {
            self.survey.hoisted.push(groups.len());
            groups.push(Group::new(key));
            groups.len() - 1
        });
        let align = Align::of(16).at_offset(member.span.start as u64);
        groups[group].members.push(Member { align, ..member });
        Treatment::Grouped { group, member }
    }

    fn split(&self, address: ValueId) -> Address {
        let small =
            |value| self.builder.signed(value).and_then(|offset| i32::try_from(offset).ok());
        let mut found = Address { base: address, offset: 0, flags: Flags::NUW | Flags::INBOUNDS };
        for _ in 0..MOST_ADDITIONS {
            let value = &self.builder[found.base];
            if let Some(absolute) = small(found.base) {
                let base = self.zeros[usize::from(value.ty.scalar_bits() == 64)];
                let offset = found.offset + i64::from(absolute);
                return Address { base, offset, flags: found.flags & Flags::NUW };
            }
            let (base, step) = match value.operands[..] {
                _ if value.op() != Some(add::OP) => break,
                [base, step] if let Some(step) = small(step) => (base, step),
                [step, base] if let Some(step) = small(step) => (base, step),
                _ => break,
            };
            let is_forward = value.flags.contains(Flags::NUW) && step >= 0;
            let flags = if is_forward { found.flags & value.flags } else { Flags::NONE };
            found = Address { base, offset: found.offset + i64::from(step), flags };
        }
        found
    }
}
