//! Lowers `getelementptr`. It takes a base and indices, and gives additions of byte offsets. The
//! constant part comes last, where an access can absorb it. The rest is shared between addresses,
//! so that neighbouring accesses are seen to have one base.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::neighbours::Sum;
use super::{Outcome, Parts, Scalarizer};
use crate::ir::{BlockId, Body, Kind, Type, TypeKind, Value, ValueId};
use crate::op::{Flags, Op};
use crate::ops;

/// A constant beyond this is left where it is: it would cost an addition for each access.
const NEAR: i128 = 2048;

/// The address arithmetic that has been emitted, with where it is defined. The key is the op, the
/// type and the operands. A `getelementptr` has no op.
pub(super) type Cache = FxHashMap<(Option<Op>, Type, ValueId, ValueId), (ValueId, BlockId)>;

/// An index as `extend(variable) + constant`.
struct Index {
    variable: ValueId,
    extension: Op,
    /// Those of the extension.
    flags: Flags,
    constant: i128,
    /// Neither part is negative, nor does their sum wrap.
    is_unsigned_sum: bool,
}

/// What a `getelementptr` adds to its base, in bytes.
struct Offset {
    constant: i128,
    /// The indices that are not constant, each with its scale.
    terms: SmallVec<[(Index, u64); 2]>,
    /// Each constant that was taken out of an index was part of an unsigned sum.
    stays_unsigned: bool,
    /// No part is negative.
    is_forward: bool,
}

/// An address that is a constant away from another.
pub(super) struct Displacement {
    pub(super) base: ValueId,
    bytes: i128,
    flags: Flags,
}

/// How many ops deep an index is searched for its trailing zeros.
const DEEPEST: u32 = 4;

fn trailing_zeros(body: &Body, id: ValueId, depth: u32) -> u32 {
    let value = &body[id];
    let of = |index: usize| trailing_zeros(body, value.operands[index], depth - 1);
    match (value.bits(), value.op().filter(|_| depth > 0)) {
        (Some(bits), _) => bits.trailing_zeros(),
        (_, Some(op)) if op == ops::add::OP || op == ops::or::OP => of(0).min(of(1)),
        (_, Some(op)) if op == ops::mul::OP => of(0) + of(1),
        (_, Some(op)) if op == ops::and::OP => of(0).max(of(1)),
        (_, Some(op)) if op == ops::shl::OP => {
            of(0) + body[value.operands[1]].bits().unwrap_or(0).min(128) as u32
        }
        _ => 0,
    }
}

impl Scalarizer<'_> {
    pub(super) fn element_addresses(
        &mut self,
        pointee: Type,
        flags: Flags,
        operands: &[Parts],
    ) -> Outcome<Parts> {
        let lanes = operands.iter().map(Parts::len).max().unwrap_or(0);
        let lane = |lane| {
            let scalars: Parts =
                operands.iter().map(|parts| *parts.get(lane).unwrap_or(&parts[0])).collect();
            self.element_address(pointee, flags, &scalars)
        };
        (0..lanes).map(lane).collect()
    }

    /// What some indices into `pointee` add to an address, whose offsets have the type `ty`.
    fn offset_of(&mut self, mut pointee: Type, indices: &[ValueId], ty: Type) -> Outcome<Offset> {
        let types = &self.module.types;
        let mut offset =
            Offset { constant: 0, terms: SmallVec::new(), stays_unsigned: true, is_forward: true };
        for (depth, &index) in indices.iter().enumerate() {
            let known = self.builder.signed(index);
            if depth > 0 {
                let field = types.fields(pointee).and(known).unwrap_or(0);
                let member =
                    types.member(pointee, field as u64).filter(|_| self.builder[index].ty.is_int());
                let (member, start) = member.ok_or_else(|| self.refuse("this `getelementptr`"))?;
                let is_field = types.fields(std::mem::replace(&mut pointee, member)).is_some();
                if is_field {
                    offset.constant = offset.constant.wrapping_add(start.into());
                    continue;
                }
            }
            let scale = types.size_of(pointee);
            let steps = known.unwrap_or_else(|| {
                let index = self.split_index(index, ty, scale);
                offset.stays_unsigned &= index.constant == 0 || index.is_unsigned_sum;
                offset.is_forward &= index.extension == ops::zext::OP;
                let steps = index.constant;
                offset.terms.push((index, scale));
                steps
            });
            offset.is_forward &= steps >= 0;
            offset.constant = offset.constant.wrapping_add(steps.wrapping_mul(scale.into()));
        }
        Ok(offset)
    }

    fn element_address(
        &mut self,
        pointee: Type,
        flags: Flags,
        operands: &[ValueId],
    ) -> Outcome<ValueId> {
        let ty = self.index_type(operands[0]);
        let Offset { mut constant, terms, stays_unsigned, is_forward } =
            self.offset_of(pointee, &operands[1..], ty)?;
        let has_nuw = flags.contains(Flags::NUW) || flags.contains(Flags::NUSW) && is_forward;
        // If every part of the offset is unsigned, each partial sum lies between the base and the
        // final address. Those two are inside the object, so each step is `inbounds` too.
        let is_unsigned = has_nuw && stays_unsigned;
        let mut kept = if is_unsigned { Flags::NUW | flags & Flags::INBOUNDS } else { Flags::NONE };
        let nsw =
            if flags.contains(Flags::NUSW) && stays_unsigned { Flags::NSW } else { Flags::NONE };

        let (mut address, product_flags) = (operands[0], kept & Flags::NUW | nsw);
        if let Some(Displacement { base, bytes, flags }) =
            self.displacement(address).filter(|found| found.bytes.abs() < NEAR)
        {
            (address, constant, kept) = (base, constant.wrapping_add(bytes), kept & flags);
        }
        if terms.is_empty() {
            return Ok(self.displaced(address, constant, kept));
        }
        let indices = terms.iter().map(|(index, scale)| (index.variable, index.extension, *scale));
        let sum = Sum::of(&self.builder, address, indices, ty.scalar_bits());
        if let Some((neighbour, bytes)) =
            self.neighbours.find(&sum).filter(|&(_, bytes)| bytes != 0 && bytes.abs() < NEAR)
        {
            return Ok(self.displaced(neighbour, constant.wrapping_add(bytes), Flags::NONE));
        }
        for (index, scale) in terms.into_iter().filter(|&(_, scale)| scale != 0) {
            let bytes = self.scaled(&index, ty, scale, product_flags);
            let ty = self.builder[address].ty;
            address = self.shared(None, ty, kept, &[address, bytes]);
        }
        self.neighbours.add(address, sum);
        Ok(self.displaced(address, constant, kept))
    }

    fn split_index(&mut self, index: ValueId, ty: Type, scale: u64) -> Index {
        let body = &self.builder;
        let (mut variable, mut extension, mut flags) = (index, ops::sext::OP, Flags::NONE);
        if let Some(op) = body[index].op().filter(|op| [ops::sext::OP, ops::zext::OP].contains(op))
            && body[index].ty.scalar_bits() <= ty.scalar_bits()
        {
            (variable, extension, flags) = (body[index].operands[0], op, body[index].flags);
        }
        let whole = Index { variable, extension, flags, constant: 0, is_unsigned_sum: false };
        let sum = &body[variable];
        let promises = match sum.op() {
            Some(op) if op == ops::add::OP => sum.flags,
            Some(op) if op == ops::or::OP && sum.flags.contains(Flags::DISJOINT) => {
                Flags::NUW | Flags::NSW
            }
            _ => return whole,
        };
        let Some(constant) = body.signed(sum.operands[1]) else { return whole };
        let is_unsigned_sum = promises.contains(Flags::NUW) && constant >= 0;
        let distributes = match () {
            _ if sum.ty.scalar_bits() >= ty.scalar_bits() => true,
            _ if extension == ops::zext::OP => is_unsigned_sum,
            _ => promises.contains(Flags::NSW),
        };
        if !distributes {
            return self.split_off_low_bits(whole, constant, scale);
        }
        // An index that is extended with its sign would cost more than that addition.
        let is_dear = extension == ops::sext::OP && sum.ty.scalar_bits() < ty.scalar_bits();
        if !is_dear && !(-NEAR..NEAR).contains(&constant.saturating_mul(scale.into())) {
            return whole;
        }
        let is_unsigned_sum = is_unsigned_sum && extension == ops::zext::OP;
        Index { variable: sum.operands[0], constant, is_unsigned_sum, ..whole }
    }

    /// Splits an index `x + constant` that may wrap. Where `x` ends in zeros, the same bits of the
    /// constant carry nothing, and so can be added after the extension.
    fn split_off_low_bits(&mut self, whole: Index, constant: i128, scale: u64) -> Index {
        let Value { ty, ref operands, .. } = self.builder[whole.variable];
        let (x, near) = (operands[0], (NEAR as u64 / scale.max(1)).max(1).ilog2());
        let zeros = trailing_zeros(&self.builder, x, DEEPEST).min(near).min(ty.scalar_bits() - 1);
        if zeros == 0 {
            return whole;
        }
        let low = constant & ((1 << zeros) - 1);
        let rest = self.builder.bits(ty, (constant - low) as u128);
        let variable = match constant - low {
            0 => x,
            _ => self.shared(Some(ops::add::OP), ty, Flags::NONE, &[x, rest]),
        };
        let is_unsigned_sum = whole.extension == ops::zext::OP;
        Index { variable, constant: low, is_unsigned_sum, ..whole }
    }

    fn scaled(&mut self, index: &Index, ty: Type, scale: u64, flags: Flags) -> ValueId {
        let steps = match self.builder[index.variable].ty.scalar_bits().cmp(&ty.scalar_bits()) {
            std::cmp::Ordering::Less => {
                self.shared(Some(index.extension), ty, index.flags, &[index.variable])
            }
            std::cmp::Ordering::Equal => index.variable,
            std::cmp::Ordering::Greater => {
                self.shared(Some(ops::trunc::OP), ty, Flags::NONE, &[index.variable])
            }
        };
        let (op, operand) = match scale.ilog2() {
            0 => return steps,
            log if scale.is_power_of_two() && log + 1 < ty.scalar_bits() => {
                (ops::shl::OP, log.into())
            }
            _ => (ops::mul::OP, scale.into()),
        };
        let operand = self.builder.bits(ty, operand);
        self.shared(Some(op), ty, flags, &[steps, operand])
    }

    /// Emits an op or a `getelementptr`, or reuses an equal one that dominates this place. A reused
    /// one keeps only the flags that both have.
    fn shared(&mut self, op: Option<Op>, ty: Type, flags: Flags, operands: &[ValueId]) -> ValueId {
        let key = (op, ty, operands[0], operands[operands.len() - 1]);
        if let Some(&(known, block)) = self.addresses.get(&key)
            && self.cfg.dominates(block, self.builder.block)
        {
            self.builder[known].flags = self.builder[known].flags & flags;
            return known;
        }
        let kind = op.map_or(Kind::GetElementPtr(Type::I8), Kind::Op);
        let id = self.emit(Value::new(kind, ty, operands).with_flags(flags));
        self.addresses.insert(key, (id, self.builder.block));
        id
    }

    /// The address `bytes` further on.
    pub(super) fn displaced(&mut self, address: ValueId, bytes: i128, flags: Flags) -> ValueId {
        if bytes == 0 {
            return address;
        }
        let earlier =
            self.displacement(address).unwrap_or(Displacement { base: address, bytes: 0, flags });
        let bytes =
            self.builder.bits(self.index_type(address), earlier.bytes.wrapping_add(bytes) as u128);
        self.builder.offset(earlier.base, bytes, flags & earlier.flags)
    }

    pub(super) fn displacement(&self, address: ValueId) -> Option<Displacement> {
        let value = &self.builder[address];
        let Kind::GetElementPtr(_) = value.kind else { return None };
        let bytes = self.builder.signed(value.operands[1])?;
        Some(Displacement { base: value.operands[0], bytes, flags: value.flags })
    }

    pub(super) fn index_type(&self, pointer: ValueId) -> Type {
        match self.builder[pointer].ty.kind() {
            TypeKind::Pointer(space) => {
                Type::int(self.module.types.layout().index_bits(space).min(64))
            }
            _ => Type::I64,
        }
    }
}
