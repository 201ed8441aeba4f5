//! The interpreter's memory: objects made of bytes, each of which may be undef or poison. It takes
//! a pointer and a size, and gives the bytes if the access is defined.
//!
//! All address spaces share one range of addresses. An object that narrow pointers must reach lies
//! low in it.

use std::collections::BTreeMap;

use super::Cell;
use super::error::{Run, limit, undefined};
use crate::ir::{Align, GlobalId};

const MAX_BYTES: u64 = 128 << 20;
const MAX_OBJECTS: usize = 1 << 21;
/// The unused addresses around each object.
const GAP: u64 = 256;
const FIRST_WIDE_ADDRESS: u64 = 0x7f00_0000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Byte {
    Known(u8),
    Undef,
    Poison,
}

pub(super) struct Object {
    pub(super) base: u64,
    pub(super) size: u64,
    pub(super) space: u32,
    pub(super) bytes: Vec<Byte>,
    pub(super) is_writable: bool,
    pub(super) is_live: bool,
    pub(super) function: Option<GlobalId>,
}

/// How much has been allocated.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    objects: usize,
    /// The addresses in use, in the narrow and the wide range.
    used: [u64; 2],
}

#[derive(Default)]
pub(super) struct Memory {
    objects: Vec<Object>,
    by_address: BTreeMap<u64, u32>,
    used: [u64; 2],
    live_bytes: u64,
}

impl Memory {
    /// A pointer of `width` bits to a new, writable object that holds undef.
    pub(super) fn allocate(
        &mut self,
        size: u64,
        align: Align,
        space: u32,
        width: u32,
    ) -> Run<Cell> {
        let (range, first) = if width < 48 { (0, 0) } else { (1, FIRST_WIDE_ADDRESS) };
        let base = align.max(Align::of(GAP)).round_up(first + self.used[range] + GAP);
        let end = base.saturating_add(size);
        if size <= MAX_BYTES && u128::from(end) >> width.min(64) != 0 {
            return limit(format!("address space {space} has no room for another object"));
        }
        let pointer = self.allocate_at(base, size, space)?;
        self.used[range] = end - first;
        Ok(pointer)
    }

    /// Keeps the narrow addresses below `end` for [`Memory::allocate_at`].
    pub(super) fn reserve_narrow(&mut self, end: u64) {
        self.used[0] = self.used[0].max(end);
    }

    /// Makes an object end at this address.
    pub(super) fn extend_to(&mut self, pointer: Cell, end: u64) {
        let object = self.own(pointer);
        let added = end.saturating_sub(object.base + object.size);
        object.size += added;
        object.bytes.resize(object.size as usize, Byte::Undef);
        self.live_bytes += added;
    }

    /// As [`Memory::allocate`], at an address that the caller chooses.
    pub(super) fn allocate_at(&mut self, base: u64, size: u64, space: u32) -> Run<Cell> {
        if self.live_bytes.saturating_add(size) > MAX_BYTES {
            return limit(format!("a run may have at most {} MiB of memory", MAX_BYTES >> 20));
        }
        if self.objects.len() == MAX_OBJECTS {
            return limit(format!("address space {space} has no room for another object"));
        }
        self.live_bytes += size;
        let bytes = vec![Byte::Undef; size as usize];
        let (is_writable, is_live, function) = (true, true, None);
        self.objects.push(Object { base, size, space, bytes, is_writable, is_live, function });
        let mut pointer = Cell::new(base.into());
        pointer.object = self.objects.len() as u32;
        self.by_address.insert(base, pointer.object);
        Ok(pointer)
    }

    /// The object that [`Memory::allocate`] gave this pointer for.
    pub(super) fn own(&mut self, pointer: Cell) -> &mut Object {
        &mut self.objects[pointer.object as usize - 1]
    }

    pub(super) fn free(&mut self, pointer: Cell) {
        let object = self.own(pointer);
        object.is_live = false;
        self.live_bytes -= std::mem::take(&mut object.bytes).len() as u64;
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { objects: self.objects.len(), used: self.used }
    }

    /// Forgets every object that is newer than a mark.
    pub(super) fn release(&mut self, mark: Mark) {
        for object in self.objects.drain(mark.objects..) {
            self.by_address.remove(&object.base);
            self.live_bytes -= object.bytes.len() as u64;
        }
        self.used = mark.used;
    }

    fn index_of(&self, pointer: Cell) -> Option<usize> {
        let address = u64::try_from(pointer.known()?).ok()?;
        let below = || {
            let (base, &number) = self.by_address.range(..=address).next_back()?;
            (address - base < self.objects[number as usize - 1].size + GAP / 2).then_some(number)
        };
        let number = if pointer.object == 0 { below()? } else { pointer.object };
        Some(number as usize - 1).filter(|&index| index < self.objects.len())
    }

    /// The object that a pointer was derived from, or else the one at its address.
    pub(super) fn object_of(&self, pointer: Cell) -> Option<&Object> {
        self.index_of(pointer).map(|index| &self.objects[index])
    }

    /// The bytes of an access, if it is defined. `reaches` judges the object's address space.
    pub(super) fn bytes(
        &mut self,
        pointer: Cell,
        Request { size, align, writes }: Request,
        reaches: impl FnOnce(u32) -> bool,
    ) -> Run<&mut [Byte]> {
        let access = if writes { "write" } else { "read" };
        let Some(address) = pointer.known() else {
            let what = if pointer.poison { "poison" } else { "undef" };
            return undefined(format_args!("a {access} through a pointer that is {what}"));
        };
        let Some(object) = self.index_of(pointer).map(|index| &mut self.objects[index]) else {
            return undefined(format_args!("a {access} at {address:#x}, where there is no object"));
        };
        let offset = address as i128 - i128::from(object.base);
        let fault = if !object.is_live {
            "after the object's lifetime".into()
        } else if offset < 0 || offset + i128::from(size) > i128::from(object.size) {
            format!("out of bounds, at offset {offset} of an object of {} bytes", object.size)
        } else if !reaches(object.space) {
            format!("of address space {} through a pointer into another", object.space)
        } else if address % u128::from(align.bytes()) != 0 {
            format!("at offset {offset}, which is not aligned to {}", align.bytes())
        } else if writes && !object.is_writable {
            "to constant memory".into()
        } else {
            return Ok(&mut object.bytes[offset as usize..][..size as usize]);
        };
        undefined(format_args!("a {access} of {size} bytes {fault}"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) size: u64,
    pub(super) align: Align,
    pub(super) writes: bool,
}

/// The scalar of `width` bits at a bit offset.
pub(super) fn read_scalar(bytes: &[Byte], offset: u64, width: u32) -> Cell {
    let (mut cell, mut bits, shift) = (Cell::new(0), 0u128, (offset % 8) as u32);
    let covered = &bytes[(offset / 8) as usize..(offset + u64::from(width)).div_ceil(8) as usize];
    for (index, byte) in (0u32..).zip(covered) {
        match *byte {
            Byte::Known(byte) if index == 0 => bits = u128::from(byte >> shift),
            Byte::Known(byte) => {
                bits |= u128::from(byte).checked_shl(8 * index - shift).unwrap_or(0)
            }
            Byte::Undef if shift == 0 => cell.undef |= 1 << index,
            Byte::Undef => cell.undef = u16::MAX,
            Byte::Poison => return Cell::POISON,
        }
    }
    cell.with_bits(bits & super::cell::mask(width))
}

/// Writes the scalars of one value, in order. Those that share a byte are merged.
pub(super) fn write_scalar(bytes: &mut [Byte], offset: u64, width: u32, cell: Cell) {
    let shift = (offset % 8) as u32;
    let covered =
        &mut bytes[(offset / 8) as usize..(offset + u64::from(width)).div_ceil(8) as usize];
    for (index, byte) in (0u32..).zip(covered) {
        let own = match index {
            0 => (cell.bits() as u8) << shift,
            _ => cell.bits().checked_shr(8 * index - shift).unwrap_or(0) as u8,
        };
        *byte = match (*byte, index == 0 && shift != 0) {
            _ if cell.poison => Byte::Poison,
            (Byte::Poison, true) => Byte::Poison,
            (Byte::Known(earlier), true) => Byte::Known(earlier | own),
            (_, false) if shift == 0 && cell.undef >> index & 1 == 1 => Byte::Undef,
            _ => Byte::Known(own),
        };
    }
}
