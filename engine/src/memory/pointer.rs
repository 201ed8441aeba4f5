//! A pointer as proofs see it: an address, and the object that it may be used to reach.
//!
//! Two pointers with one address are not interchangeable if their objects differ. The bounds of an
//! object are unknown functions of its number, so a proof holds for every way to lay objects out.

use std::ops::Range;

use crate::semantics::Bits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    pub(crate) object: Bits,
    pub(crate) address: Bits,
}

impl Pointer {
    /// The width of an object's number.
    pub(crate) const OBJECT_BITS: u32 = 8;
    /// Where most objects lie when a rule is run on known values, so that tests can aim at them.
    pub(crate) const USUAL_BOUNDS: Range<u32> = 16..112;

    /// The pointer whose object's number stands above its address.
    pub(crate) fn unpack(bits: Bits) -> Pointer {
        let width = bits.width() - Pointer::OBJECT_BITS;
        Pointer { object: bits.extract(width, Pointer::OBJECT_BITS), address: bits.zext(width) }
    }

    pub(crate) fn pack(self) -> Bits {
        self.object.concat(self.address)
    }

    /// The pointer that is made from an integer.
    pub(crate) fn at(address: Bits) -> Pointer {
        Pointer { object: Bits::unknown("object at", &[address], Pointer::OBJECT_BITS), address }
    }

    /// The first address of its object, and the one past the last.
    fn bounds(self) -> [Bits; 2] {
        let width = self.address.width();
        let start = Bits::unknown("object start", &[self.object], width);
        // No object wraps around, or takes more than half of the addresses.
        let size = (Bits::unknown("object size", &[self.object], width) >> 1).umin(!start);
        let is_usual = Bits::unknown("is usual", &[self.object], 2).differs(0);
        let Range { start: first, end: last } = Pointer::USUAL_BOUNDS;
        [
            is_usual.select(Bits::new(width, first.into()), start),
            is_usual.select(Bits::new(width, last.into()), start + size),
        ]
    }

    /// Whether its object has so many bytes from it on. With none, it may point just past the end.
    pub(crate) fn reaches(self, bytes: u32) -> Bits {
        let [start, end] = self.bounds();
        let room = (end - self.address).zext(64);
        start.ule(self.address) & self.address.ule(end) & room.uge(bytes)
    }

    /// Whether another pointer may stand for it. Null reaches nothing, whatever it was made from.
    pub(crate) fn allows(self, other: Pointer) -> Bits {
        self.address.equals(other.address)
            & (self.object.equals(other.object) | self.address.equals(0))
    }
}
