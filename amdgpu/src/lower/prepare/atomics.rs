//! Expands the atomic operations that the hardware lacks into compare-and-swap loops. It takes a
//! scalarized body, and leaves only atomics that are one instruction each.
//!
//! What the hardware has depends on where the memory is. A global pointer may lead over PCIe to
//! the host or to another device, and PCIe has only addition, exchange and compare-and-swap. Any
//! other instruction may then do nothing, or not be atomic, whatever its scope.

use std::convert::Infallible;

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{
    Access, Align, AtomicOp, Body, CmpXchg, Kind, Ordering, Type, Types, Value, ValueId,
};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::op_prelude::{Eq, Ne, Uge, Ugt};
use eggfold_engine::ops;
use eggfold_engine::transform::{Builder, expand_each};
use rustc_hash::FxHashMap;

use super::Outcome;
use super::provenance::Space;
use crate::target::ops::{atomic, is_private};
use crate::target::subtarget::{Feature, Subtarget};

/// The operation of one instruction on 32 or 64 bits, if there is one.
pub(super) fn native(operation: AtomicOp) -> Option<u32> {
    Some(match operation {
        AtomicOp::Xchg => atomic::SWAP,
        AtomicOp::Add => atomic::ADD,
        AtomicOp::Sub => atomic::SUB,
        AtomicOp::And => atomic::AND,
        AtomicOp::Or => atomic::OR,
        AtomicOp::Xor => atomic::XOR,
        AtomicOp::Max => atomic::SMAX,
        AtomicOp::Min => atomic::SMIN,
        AtomicOp::UMax => atomic::UMAX,
        AtomicOp::UMin => atomic::UMIN,
        AtomicOp::UIncWrap => atomic::INC,
        AtomicOp::UDecWrap => atomic::DEC,
        AtomicOp::FAdd => atomic::FADD,
        _ => return None,
    })
}

/// The operation that adds a pair of 16-bit floats. A `bfloat` is an `i16` by now.
pub(super) fn float_operation(ty: Type) -> Option<u32> {
    match ty.element() {
        Type::F16 if ty.lanes() == Some(2) => Some(atomic::ADD_HALVES),
        Type::I16 if ty.lanes() == Some(2) => Some(atomic::ADD_BFLOATS),
        _ => None,
    }
}

/// Rewrites a scalarized body. Unless it is a kernel's, its caller may pass it any flat pointer.
pub(super) fn expand(
    body: &mut Body,
    types: &Types,
    subtarget: &Subtarget,
    is_kernel: bool,
) -> Outcome {
    if !body.values.iter().any(|value| matches!(value.kind, Kind::AtomicRmw(..) | Kind::CmpXchg(_)))
    {
        return Ok(());
    }
    let exposes_scratch = |value: &Value| {
        value.op() == Some(ops::addrspacecast::OP)
            && Space::of(body[value.operands[0]].ty) == Some(Space::Private)
    };
    let has_flat_scratch = !is_kernel || body.values.iter().any(exposes_scratch);
    // The integer that holds the old lanes of each vector.
    let mut vectors = FxHashMap::default();
    let mut expand = |builder: &mut Builder, id: ValueId| -> Outcome<_> {
        if builder[id].op() == Some(ops::extractelement::OP)
            && let Some(&whole) = vectors.get(&builder[id].operands[0])
        {
            let (ty, lane) = (builder[id].ty, builder[builder[id].operands[1]].bits().unwrap_or(0));
            return Ok(Some(lane_of(builder, whole, ty, lane as u32)));
        }
        let Some(update) = Update::of(builder, id, types, subtarget)? else { return Ok(None) };
        let old = match update.space {
            Some(Space::Private) => update.unshared(builder)?,
            Some(Space::Flat) if has_flat_scratch && (update.bits == 64 || update.is_chosen()) => {
                update.in_either_memory(builder, types)?
            }
            _ if update.method == Method::Instruction && update.vector.is_none() => {
                return Ok(None);
            }
            _ => update.shared(builder, types)?,
        };
        vectors.extend(update.vector.map(|_| (id, old)));
        Ok(Some(old))
    };
    // What is refused becomes `undef`, so that later passes can find what else the body lacks.
    let mut refused = Vec::new();
    let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
        Ok(expand(builder, id).unwrap_or_else(|error| {
            refused.push(error);
            Some(builder.undef(builder[id].ty))
        }))
    });
    Unsupported::all(refused)
}

/// The access of a `cmpxchg`, ordered as its success and its failure both ask.
pub(super) fn merged_orderings(exchange: &CmpXchg) -> Access {
    let mut access = exchange.access.clone();
    access.ordering = match (access.ordering.releases(), exchange.failure) {
        (_, Ordering::SequentiallyConsistent) => exchange.failure,
        (true, Ordering::Acquire) => Ordering::AcquireRelease,
        (false, Ordering::Acquire) => Ordering::Acquire,
        _ => access.ordering,
    };
    access
}

/// An `atomicrmw`, or without an operation a `cmpxchg`.
struct Update {
    operation: Option<AtomicOp>,
    value: Value,
    access: Access,
    space: Option<Space>,
    bits: u32,
    method: Method,
    /// Its type, if that was a vector. `value` then takes and gives an integer of the same size.
    vector: Option<Type>,
}

/// How an update is done in memory other than scratch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Instruction,
    /// One instruction does this [`atomic`] operation on floats.
    Chosen(u32),
    /// A subtraction becomes the addition of the negated operand.
    AddNegation,
    /// The operand changes nothing, as in `or 0`, so the update is an addition of zero.
    AddZero,
    Loop,
}

/// Whether an access may be to fine-grained memory on the far side of PCIe.
fn may_cross_pcie(value: &Value, space: Option<Space>) -> bool {
    // The second is an older spelling of the first.
    const LOCAL_OR_CACHED: [&str; 3] = [
        "amdgpu.no.remote.memory",
        "amdgpu.no.remote.memory.access",
        "amdgpu.no.fine.grained.memory",
    ];
    !space.is_some_and(Space::is_segment)
        && !LOCAL_OR_CACHED.into_iter().any(|kind| value.has_metadata(kind))
}

/// The operation by which one instruction adds floats outside LDS, or pairs of 16-bit floats anywhere.
/// Outside LDS those work only on memory that the metadata or the scope vouches for.
fn float_sum(
    value: &Value,
    space: Option<Space>,
    access: &Access,
    subtarget: &Subtarget,
) -> Option<u32> {
    let has = |feature| subtarget.has(feature);
    let is_within_device = access.scope.as_deref().is_some_and(|scope| scope != "one-as");
    let works = space == Some(Space::Local)
        || value.has_metadata("amdgpu.no.fine.grained.memory")
        || has(Feature::RemoteFloatAtomics)
            && (is_within_device || value.has_metadata("amdgpu.no.remote.memory"));
    let (operation, feature) = match (float_operation(value.ty), space?) {
        (Some(atomic::ADD_HALVES), Space::Global) => (atomic::ADD_HALVES, Feature::PackedHalfAdd),
        (Some(operation), _) => (operation, Feature::PackedFloatAdds),
        (None, Space::Global)
            if value.ty == Type::F32 && value.has_metadata("amdgpu.ignore.denormal.mode") =>
        {
            (atomic::FADD_FLUSHED, Feature::GlobalFloatAdd)
        }
        _ => return None,
    };
    (works && has(feature)).then_some(operation)
}

/// One lane, of the type `ty`, of the vector whose bits an integer holds.
fn lane_of(builder: &mut Builder, whole: ValueId, ty: Type, lane: u32) -> ValueId {
    let bits = builder.field(whole, lane * ty.scalar_bits(), ty.scalar_bits());
    builder.reinterpret(bits, ty)
}

impl Update {
    fn of(
        body: &mut Builder,
        id: ValueId,
        types: &Types,
        subtarget: &Subtarget,
    ) -> Outcome<Option<Update>> {
        let value = &body[id];
        let (access, operation) = match &value.kind {
            Kind::AtomicRmw(operation, access) => (access.clone(), Some(*operation)),
            Kind::CmpXchg(exchange) => (merged_orderings(exchange), None),
            _ => return Ok(None),
        };
        let (bits, space) = (types.bits_of(value.ty), Space::of(body[value.operands[0]].ty));
        let vector = Some(value.ty).filter(|ty| ty.lanes().is_some());
        let is_number = vector.is_none_or(|ty| !ty.is_pointer() && ty.scalar_bits() >= 8);
        let is_known = is_number && !value.ty.is_compound() && [8, 16, 32, 64].contains(&bits);
        if !is_known || access.align.bytes() * 8 < bits {
            let cause = if is_known { " with this alignment" } else { "" };
            let what = format!("an `{}` of {}{cause}", value.opcode(), value.ty);
            return Err(Unsupported::new(what, value.position));
        }
        let has_float_add =
            subtarget.has(Feature::LdsFloatAdd) && bits == 32 && space == Some(Space::Local);
        let method = match operation {
            _ if bits < 32 => Method::Loop,
            Some(AtomicOp::Add) if vector.is_some() => Method::Loop,
            None | Some(AtomicOp::Add | AtomicOp::Xchg) => Method::Instruction,
            Some(AtomicOp::FAdd)
                if let Some(operation) = float_sum(value, space, &access, subtarget) =>
            {
                Method::Chosen(operation)
            }
            _ if vector.is_some() => Method::Loop,
            Some(AtomicOp::FAdd) if !has_float_add => Method::Loop,
            Some(operation) if native(operation).is_none() => Method::Loop,
            _ if !may_cross_pcie(value, space) => Method::Instruction,
            Some(AtomicOp::Sub) => Method::AddNegation,
            Some(AtomicOp::Or | AtomicOp::Xor) if body[value.operands[1]].bits() == Some(0) => {
                Method::AddZero
            }
            _ => Method::Loop,
        };
        let (mut value, bits) = (value.clone(), bits as u32);
        if let Some(vector) = vector {
            // The scalarizer has built the operand lane by lane.
            let (mut rest, mut fields, width) =
                (value.operands[1], Vec::new(), vector.scalar_bits());
            for low in (0..bits).step_by(width as usize).rev() {
                let (earlier, lane) = (body[rest].operands[0], body[rest].operands[1]);
                let lane = body.reinterpret(lane, Type::int(width));
                fields.insert(0, (body.frozen(lane), low));
                rest = earlier;
            }
            (value.ty, value.operands[1]) = (Type::int(bits), body.pack(Type::int(bits), &fields));
        }
        Ok(Some(Update { operation, value, access, space, bits, method, vector }))
    }

    fn is_chosen(&self) -> bool {
        matches!(self.method, Method::Chosen(_))
    }

    /// The update in memory that others may use at the same time. Gives the old value.
    fn shared(&self, builder: &mut Builder, types: &Types) -> Outcome<ValueId> {
        let mut value = self.value.clone();
        if self.method == Method::AddNegation {
            let zero = builder.bits(value.ty, 0);
            value.operands[1] = builder.binary(ops::sub::OP, Flags::NONE, zero, value.operands[1]);
        }
        match self.method {
            Method::Instruction => {}
            Method::Chosen(operation) => value.operands.push(builder.word(operation)),
            Method::AddNegation | Method::AddZero => {
                value.kind = Kind::AtomicRmw(AtomicOp::Add, self.access.clone());
            }
            Method::Loop => return self.in_loop(builder, types),
        }
        Ok(builder.push(value))
    }

    /// A flat atomic on 64 bits or on floats does not work on scratch memory. So the code tests where the pointer
    /// leads, and uses a plain load and store for scratch.
    fn in_either_memory(&self, builder: &mut Builder, types: &Types) -> Outcome<ValueId> {
        let [private, shared, after] = [(); 3].map(|()| builder.add_block());
        let is_scratch = builder.op(is_private::OP, Type::I1, &self.value.operands[..1]);
        builder.branch(is_scratch, private, shared);

        builder.block = private;
        let from_private = (private, self.unshared(builder)?);
        builder.jump(after);

        builder.block = shared;
        let old = self.shared(builder, types)?;
        let from_shared = (builder.block, old);
        builder.jump(after);

        builder.block = after;
        Ok(builder.phi(self.value.ty, &[from_private, from_shared]))
    }

    /// No other lane can see a lane's scratch memory, so there a plain load and store are atomic.
    fn unshared(&self, builder: &mut Builder) -> Outcome<ValueId> {
        let mut access = Access::new(self.access.align);
        access.volatile = self.access.volatile;
        let address = self.value.operands[0];
        let old = builder.push(Value::new(Kind::Load(access.clone()), self.value.ty, &[address]));
        let new = self.compute(builder, old)?;
        builder.push(Value::new(Kind::Store(access), Type::VOID, &[new, address]));
        Ok(old)
    }

    /// Performs the update in a compare-and-swap loop. A value that is narrower than a dword is
    /// changed inside the dword that holds it.
    fn in_loop(&self, builder: &mut Builder, types: &Types) -> Outcome<ValueId> {
        let mut access = self.access.clone();
        let (word, field) = (Type::int(self.bits.max(32)), Type::int(self.bits));
        let mut address = self.value.operands[0];
        let mut shift = builder.bits(word, 0);
        if word != field && access.align.bytes() < 4 {
            let ty = Type::int(types.bits_of(builder[address].ty).min(64) as u32);
            let (number, zero) = (builder.reinterpret(address, ty), builder.bits(ty, 0));
            let excess = builder.binary_with(ops::and::OP, Flags::NONE, number, 3);
            let back = builder.binary(ops::sub::OP, Flags::NONE, zero, excess);
            address = builder.offset(address, back, Flags::NONE);
            let excess = builder.resize(excess, word);
            shift = builder.binary_with(ops::shl::OP, Flags::NUW, excess, 3);
            access.align = Align::of(4);
        }
        let guess =
            builder.push(Value::new(Kind::Load(Access::new(access.align)), word, &[address]));
        let (before, round, after) = (builder.block, builder.add_block(), builder.add_block());
        builder.jump(round);

        builder.block = round;
        let expected = builder.phi(word, &[(before, guess)]);
        let moved = builder.binary(ops::lshr::OP, Flags::NONE, expected, shift);
        let old_bits = builder.resize(if word == field { expected } else { moved }, field);
        let old = builder.reinterpret(old_bits, self.value.ty);
        let new = self.compute(builder, old)?;
        let mut new = builder.reinterpret(new, field);
        if word != field {
            let change = builder.binary(ops::xor::OP, Flags::NONE, old_bits, new);
            let change = builder.resize(change, word);
            let change = builder.binary(ops::shl::OP, Flags::NONE, change, shift);
            new = builder.binary(ops::xor::OP, Flags::NONE, expected, change);
        }
        let kind = Kind::CmpXchg(Box::new(CmpXchg::new(access, Ordering::Monotonic)));
        let found = builder.push(Value::new(kind, word, &[address, expected, new]));
        builder.add_incoming(expected, round, found);
        let failed = builder.compare(Ne, found, expected);
        builder.branch(failed, round, after);
        builder.block = after;
        Ok(old)
    }

    fn compute(&self, builder: &mut Builder, old: ValueId) -> Outcome<ValueId> {
        let data = self.value.operands[1];
        let Some(vector) = self.vector else { return self.compute_lane(builder, old, data) };
        let (mut fields, width) = (Vec::new(), vector.scalar_bits());
        for lane in 0..self.bits / width {
            let [old, data] = [old, data].map(|it| lane_of(builder, it, vector.element(), lane));
            let new = self.compute_lane(builder, old, data)?;
            fields.push((builder.reinterpret(new, Type::int(width)), lane * width));
        }
        Ok(builder.pack(self.value.ty, &fields))
    }

    fn compute_lane(&self, builder: &mut Builder, old: ValueId, data: ValueId) -> Outcome<ValueId> {
        let ty = builder[old].ty;
        let Some(operation) = self.operation else {
            let is_expected = builder.compare(Eq, old, data);
            return Ok(builder.select(is_expected, self.value.operands[2], old));
        };
        let op = match operation {
            AtomicOp::Xchg => return Ok(data),
            AtomicOp::Add | AtomicOp::UIncWrap => ops::add::OP,
            AtomicOp::Sub | AtomicOp::UDecWrap | AtomicOp::USubCond => ops::sub::OP,
            AtomicOp::And | AtomicOp::Nand => ops::and::OP,
            AtomicOp::Or => ops::or::OP,
            AtomicOp::Xor => ops::xor::OP,
            AtomicOp::Max => ops::smax::OP,
            AtomicOp::Min => ops::smin::OP,
            AtomicOp::UMax => ops::umax::OP,
            AtomicOp::UMin => ops::umin::OP,
            AtomicOp::FAdd => ops::fadd::OP,
            AtomicOp::FSub => ops::fsub::OP,
            AtomicOp::FMax => ops::maxnum::OP,
            AtomicOp::FMin => ops::minnum::OP,
            AtomicOp::FMaximum => ops::maximum::OP,
            AtomicOp::FMinimum => ops::minimum::OP,
            AtomicOp::USubSat => ops::usub_sat::OP,
            _ => {
                let what = format!("`atomicrmw {}`", operation.keyword());
                return Err(Unsupported::new(what, self.value.position));
            }
        };
        if op.is_arithmetic() && ty.is_int() {
            return Ok(on_bfloats(builder, op, [old, data]));
        }
        let steps_by_one = matches!(operation, AtomicOp::UIncWrap | AtomicOp::UDecWrap);
        let operand = if steps_by_one { builder.bits(ty, 1) } else { data };
        let plain = builder.binary(op, Flags::NONE, old, operand);
        let (is_special, special) = match operation {
            AtomicOp::Nand => {
                return Ok(builder.binary_with(ops::xor::OP, Flags::NONE, plain, u128::MAX));
            }
            AtomicOp::UIncWrap => (builder.compare(Uge, old, data), builder.bits(ty, 0)),
            // The result wraps to the operand if the old value is zero or above the operand. Zero
            // minus one is the greatest value, so one comparison of the decremented value tests
            // both.
            AtomicOp::UDecWrap => (builder.compare(Uge, plain, data), data),
            AtomicOp::USubCond => (builder.compare(Ugt, data, old), old),
            _ => return Ok(plain),
        };
        Ok(builder.select(is_special, special, plain))
    }
}

/// A float operation on integers is one on the bits of `bfloat`s.
fn on_bfloats(builder: &mut Builder, op: Op, operands: [ValueId; 2]) -> ValueId {
    let [a, b] = operands.map(|bits| {
        let word = builder.pack(Type::I32, &[(bits, 16)]);
        builder.reinterpret(word, Type::F32)
    });
    let float = builder.binary(op, Flags::NONE, a, b);
    builder.op(ops::float_to_bfloat::OP, Type::I16, &[float])
}
