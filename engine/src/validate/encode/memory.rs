//! Encodes addresses, loads and stores. A store is recorded, and a load gives a term that chooses
//! among the earlier stores and the initial contents. Memory is one range of bytes, so any two
//! pointers may alias.

use super::compute::slice;
use super::nans::can_hold_nan;
use super::{Encoded, Encoder, Lane, Moment, Seen, World, obstacle};
use crate::interpret::{for_each_scalar, width_of};
use crate::ir::{Access, Constant, Type, TypeKind, Value, ValueId};
use crate::op::Flags;
use crate::semantics::Bits;
use crate::validate::Side;

/// The most bytes that a function may access. They have a limit of their own, because each access
/// is compared with all earlier ones.
const MAX_BYTES: usize = 256;

/// One store.
#[derive(Clone)]
pub(in crate::validate) struct Write {
    pub(in crate::validate) guard: Bits,
    pub(in crate::validate) epoch: Bits,
    pub(in crate::validate) address: Bits,
    pub(in crate::validate) bytes: Vec<Lane>,
    /// In the earlier function, the scalars that may be computed NaNs, and their offsets in bytes.
    computed: Vec<(Lane, u32)>,
    /// The stored value, if each load may see it differently.
    varying: Option<ValueId>,
}

/// Whether the scalar at an address is the whole of a stored one whose NaN is open.
fn reads_open_nan(writes: &[Write], epoch: Bits, address: Bits, width: u32) -> Bits {
    let mut is_open = Bits::FALSE;
    for write in writes.iter().skip_while(|it| it.computed.is_empty()) {
        let (distance, size) = (address - write.address, width.div_ceil(8) as usize);
        let overlaps = (distance + (size - 1)).ult(write.bytes.len() + size - 1);
        let alike = write.computed.iter().filter(|(lane, _)| lane.bits.width() == width);
        let is_whole = alike.fold(Bits::FALSE, |any, &(lane, offset)| {
            any | (lane.open_nan & distance.equals(offset))
        });
        is_open = (write.guard & write.epoch.equals(epoch) & overlaps).select(is_whole, is_open);
    }
    is_open
}

/// The contents of a byte after some writes. A call may change any byte, so only the writes since
/// the last call count. The *epoch* is the number of calls so far.
pub(in crate::validate) fn read_byte(
    world: &mut World,
    writes: &[Write],
    epoch: Bits,
    address: Bits,
) -> Lane {
    writes.iter().fold(world.byte(epoch, address), |old, write| {
        let counts = write.guard & write.epoch.equals(epoch);
        (0u32..).zip(&write.bytes).fold(old, |old, (offset, byte)| {
            byte.or(counts & address.equals(write.address + offset), old)
        })
    })
}

impl Encoder<'_> {
    /// What a pointer parameter's attributes say about memory.
    pub(super) fn dereference(&mut self, index: usize) -> Encoded {
        let param = &self.subject.function.params[index];
        if let Some(word) = ["noalias", "byval"].into_iter().find(|it| param.attributes.has(it)) {
            self.behaviour.is_abstract = true;
            if word == "byval" {
                return obstacle("a `byval` parameter");
            }
        }
        if let Some(size) =
            param.attributes.number("dereferenceable").filter(|_| param.ty.is_pointer())
        {
            let address = self.deciding(ValueId::new(index))?.zext(64);
            self.touch(address, size, false)?;
        }
        Ok(())
    }

    fn touch(&mut self, address: Bits, size: u64, writes: bool) -> Encoded {
        if size.saturating_add(self.world.accesses.len() as u64) > MAX_BYTES as u64 {
            return obstacle("too many accesses to memory");
        }
        for offset in 0..size {
            let forbidden = self.world.forbids(address + offset, writes);
            self.undefined_if(forbidden);
        }
        Ok(())
    }

    /// The address of an access, which is undefined unless it is aligned and mapped.
    fn access(
        &mut self,
        pointer: ValueId,
        ty: Type,
        access: &Access,
        writes: bool,
    ) -> Encoded<Bits> {
        if access.volatile || access.ordering != Default::default() {
            return obstacle("a volatile or atomic access");
        }
        if self.types.layout().is_big_endian() {
            return obstacle("big-endian memory");
        }
        if let Some(definition) =
            self.definitions[pointer.index()].as_ref().filter(|_| self.depth > 0)
        {
            return Ok(definition.first.lanes[0].bits.zext(64));
        }
        let address = self.deciding(pointer)?.zext(64);
        let is_null = address.equals(0) & self.null_is_invalid(self.body[pointer].ty);
        self.undefined_if(is_null | (address & (access.align.bytes() - 1)).differs(0));
        self.touch(address, self.types.store_size_of(ty), writes).map(|()| address)
    }

    fn null_is_invalid(&self, pointer: Type) -> bool {
        pointer.kind() == TypeKind::Pointer(0)
            && !self.subject.function.attributes.has("null_pointer_is_valid")
    }

    /// The type and bit offset of each scalar of a type.
    fn places(&self, ty: Type) -> Encoded<Vec<(Type, u32)>> {
        let mut places = Vec::new();
        for_each_scalar(self.types, ty, 0, &mut |ty, offset| places.push((ty, offset as u32)))?;
        Ok(places)
    }

    pub(super) fn load(&mut self, value: &Value, access: &Access, moment: Moment) -> Encoded<Seen> {
        let address = self.access(value.operands[0], value.ty, access, false)?;
        let (mut seen, mut writes) =
            (Seen::default(), self.behaviour.writes[..moment.writes].to_vec());
        for write in &mut writes {
            if let Some(stored) = write.varying {
                let again = self.operand(stored)?;
                self.fill(write, stored, &again.lanes)?;
                seen.varies = true;
            }
        }
        let size = self.types.store_size_of(value.ty);
        self.spend(size as usize * writes.len())?;
        let byte = |offset| read_byte(self.world, &writes, moment.epoch, address + offset);
        let bytes: Vec<Lane> = (0..size).map(byte).collect();
        let scalar = |(ty, offset): (Type, u32)| {
            let mut lane = slice(&bytes, offset, ty, width_of(self.types, ty));
            if can_hold_nan(ty) && lane.bits.width() >= 16 && offset.is_multiple_of(8) {
                let address = address + offset / 8;
                lane.open_nan = reads_open_nan(&writes, moment.epoch, address, lane.bits.width());
            }
            lane
        };
        seen.lanes = self.places(value.ty)?.into_iter().map(scalar).collect();
        Ok(seen)
    }

    pub(super) fn store(&mut self, value: &Value, access: &Access) -> Encoded {
        let stored = value.operands[0];
        let address = self.access(value.operands[1], self.body[stored].ty, access, true)?;
        let Seen { lanes, varies, inexact } = self.operand(stored)?;
        self.behaviour.has_inexact_effects |= inexact;
        let (guard, epoch) = (self.guard(), self.behaviour.event_count);
        let (bytes, computed, varying) = (Vec::new(), Vec::new(), varies.then_some(stored));
        let mut write = Write { guard, epoch, address, bytes, computed, varying };
        self.fill(&mut write, stored, &lanes)?;
        self.behaviour.writes.push(write);
        Ok(())
    }

    /// Gives a write its contents, from the lanes of one use of the stored value.
    fn fill(&mut self, write: &mut Write, stored: ValueId, lanes: &[Lane]) -> Encoded {
        (write.bytes, write.computed) = Default::default();
        for (&lane, (_, offset)) in lanes.iter().zip(self.places(self.body[stored].ty)?) {
            if offset as usize != 8 * write.bytes.len() {
                return obstacle("a store with padding, or of lanes that share a byte");
            }
            if self.side == Side::Before && !lane.open_nan.is_literally(0) {
                write.computed.push((lane, offset / 8));
            }
            let (mut lane, size) = (self.settle_nan(lane), lane.bits.width().div_ceil(8));
            self.behaviour.values.push(lane.bits);
            lane.bits = lane.bits.zext(8 * size);
            write.bytes.extend((0..size).map(|index| slice(&[lane], 8 * index, Type::I8, 8)));
        }
        Ok(())
    }

    /// One lane of a `getelementptr`.
    pub(super) fn element_pointer(
        &mut self,
        value: &Value,
        source: Type,
        operands: &[Lane],
    ) -> Encoded<Lane> {
        let (types, base, mut current) = (self.types, operands[0], source);
        let width = base.bits.width();
        let TypeKind::Pointer(space) = base.ty.kind() else { return obstacle("an odd address") };
        if types.layout().index_bits(space) != width || width > 64 {
            return obstacle("a pointer that is wider than its offsets");
        }
        let (mut address, mut total, mut poison) = (base.bits, Bits::new(width, 0), base.poison);
        for (position, operand) in operands[1..].iter().enumerate() {
            let (mut index, mut stride) = (operand.bits.sext(width), 1);
            let written = operand.bits.width();
            let mut wraps =
                [index.sext(written), index.zext(written)].map(|it| it.differs(operand.bits));
            if position > 0 && types.fields(current).is_some() {
                let field = self.body[value.operands[position + 1]].constant();
                let Some(&Constant::Bits(field)) = field else {
                    return obstacle("an odd field index");
                };
                let offset;
                (current, offset) = types.member(current, field as u64).unwrap_or((current, 0));
                index = Bits::new(width, offset.into());
            } else {
                if position > 0 {
                    current = types.member(current, 0).map_or(current, |(element, _)| element);
                }
                if types.lanes_of(current).1.is_some_and(|(_, scalable)| scalable) {
                    return obstacle("a scalable vector");
                }
                stride = types.size_of(current);
            }
            let (offset, next) = (index * stride, address + index * stride);
            let leaves_range = offset.sign().select(address.ult(next), next.ult(address));
            wraps[0] = wraps[0]
                | index.smul_overflows(stride)
                | total.sadd_overflows(offset)
                | leaves_range;
            wraps[1] = wraps[1] | index.umul_overflows(stride) | address.uadd_overflows(offset);
            poison = poison | operand.poison;
            poison = poison | (wraps[0] & value.flags.contains(Flags::NUSW));
            poison = poison | (wraps[1] & value.flags.contains(Flags::NUW));
            if value.flags.contains(Flags::INBOUNDS) {
                self.spend(MAX_BYTES)?;
                let [from, to] = [address, next].map(|it| self.world.object(it.zext(64)));
                let is_null = (address.equals(0) | next.equals(0)) & self.null_is_invalid(base.ty);
                poison = poison | from.differs(to) | (is_null & offset.differs(0));
            }
            (address, total) = (next, total + offset);
        }
        Ok(Lane::new(base.ty, address, poison))
    }
}
