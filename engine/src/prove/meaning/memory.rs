//! Loads and stores.
//!
//! The contents of memory are a value whose first lane names what was there at first. The other lanes
//! are the writes since, each an address, a number of bytes, and those bytes. A byte may be poison, and
//! the first byte of a stored pointer remembers the pointer's object.

use super::vectors::at;
use super::{Value, pick, regroup};
use crate::ir::Type;
use crate::memory::pointer::Pointer;
use crate::op::Scalar;
use crate::semantics::Bits;

/// What a byte has above its eight bits: whether it remembers an object, and which.
const TAG_BITS: u32 = 1 + Pointer::OBJECT_BITS;

/// The address and the bytes of each write, oldest first.
pub(in crate::prove) fn writes(memory: &[Scalar]) -> impl Iterator<Item = (Bits, &[Scalar])> {
    let mut rest = &memory[1..];
    std::iter::from_fn(move || {
        let ([address, count], after) = rest.split_first_chunk()?;
        let bytes;
        (bytes, rest) = after.split_at(count.bits.known()? as usize);
        Some((address.bits, bytes))
    })
}

fn byte_at(memory: &[Scalar], address: Bits) -> Scalar {
    let key = [memory[0].bits, address];
    // This rules out nothing, but lets tests meet few poison bytes.
    let poison = Bits::unknown("is poison", &key, 7).equals(0);
    let first = Scalar { ty: Type::I8, bits: Bits::unknown("byte", &key, TAG_BITS + 8), poison };
    writes(memory).fold(first, |old, (start, bytes)| {
        let offset = address - start;
        let width = u32::BITS - (bytes.len() as u32).leading_zeros();
        pick(offset.ult(bytes.len()), at(bytes, Scalar::new(Type::I64, offset.zext(width))), old)
    })
}

fn addresses(pointer: Scalar, bytes: u32) -> impl Iterator<Item = Bits> {
    let first = Pointer::unpack(pointer.bits).address.zext(64);
    (0..bytes).map(move |offset| first + offset)
}

fn is_undefined(pointer: Scalar, bytes: u32, align: Bits) -> Bits {
    let place = Pointer::unpack(pointer.bits);
    pointer.poison | !place.reaches(bytes) | (place.address.zext(64) & (align - 1)).differs(0)
}

/// The bits of a lane that memory holds as data.
fn data(lane: Scalar) -> Scalar {
    if lane.ty.is_pointer() {
        Scalar { bits: Pointer::unpack(lane.bits).address, ..lane }
    } else {
        lane
    }
}

/// `count` lanes that are `like` one given, and whether reading them is undefined.
pub(in crate::prove) fn load(
    memory: &[Scalar],
    pointer: Scalar,
    align: Bits,
    like: Scalar,
    count: usize,
) -> (Value, Bits) {
    let each = data(like).bits.width() / 8;
    let size = each * count as u32;
    let bytes: Vec<Scalar> = addresses(pointer, size).map(|it| byte_at(memory, it)).collect();
    let plain: Vec<Scalar> =
        bytes.iter().map(|&it| Scalar { bits: it.bits.zext(8), ..it }).collect();
    let mut lanes = regroup(&plain, data(like), count);
    for (lane, first) in lanes.iter_mut().zip(bytes.iter().step_by(each as usize)) {
        if lane.ty.is_pointer() {
            let (made, object) =
                (Pointer::at(lane.bits), first.bits.extract(8, Pointer::OBJECT_BITS));
            lane.bits =
                Pointer { object: first.bits.sign().select(object, made.object), ..made }.pack();
        }
    }
    (lanes, is_undefined(pointer, size, align))
}

/// The contents afterwards, and whether writing is undefined.
pub(in crate::prove) fn store(
    memory: &[Scalar],
    pointer: Scalar,
    value: &[Scalar],
    align: Bits,
) -> (Value, Bits) {
    let plain: Vec<Scalar> = value.iter().copied().map(data).collect();
    let each = plain[0].bits.width() as usize / 8;
    let bytes = regroup(&plain, Scalar::new(Type::I8, Bits::new(8, 0)), each * value.len());
    let mut after = Value::from_slice(memory);
    let address = Pointer::unpack(pointer.bits).address.zext(64);
    after
        .extend([address, Bits::new(64, bytes.len() as u128)].map(|it| Scalar::new(Type::I64, it)));
    for (index, byte) in bytes.iter().enumerate() {
        let (lane, mut tag) = (value[index / each], Bits::new(TAG_BITS, 0));
        if lane.ty.is_pointer() && index % each == 0 {
            let Pointer { object, address } = Pointer::unpack(lane.bits);
            tag = object.equals(Pointer::at(address).object).select(tag, Bits::TRUE.concat(object));
        }
        after.push(Scalar { bits: tag.concat(byte.bits), ..*byte });
    }
    (after, is_undefined(pointer, bytes.len() as u32, align))
}

/// Whether the contents `new` may stand for `old`. A byte that remembers no object may come to.
pub(in crate::prove) fn allows(old: &[Scalar], new: &[Scalar]) -> Bits {
    let written = writes(old).chain(writes(new));
    let written =
        written.flat_map(|(start, bytes)| (0..bytes.len()).map(move |offset| start + offset));
    written.fold(old[0].bits.equals(new[0].bits), |all, address| {
        let (old, new) = (byte_at(old, address), byte_at(new, address));
        let is_same = old
            .bits
            .sign()
            .select(old.bits.equals(new.bits), old.bits.zext(8).equals(new.bits.zext(8)));
        all & (old.poison | (!new.poison & is_same))
    })
}
