//! Casts between flat addresses and those of a segment, which is LDS or scratch memory. A segment's
//! *aperture* is the high half of its flat addresses.

use eggfold_engine::op_prelude::*;

/// The null pointer of a segment, where zero is a valid address.
pub(crate) const SEGMENT_NULL: u32 = u32::MAX;

/// The flat address of an address in a segment. Null stays null.
#[op(cost = 3)]
pub fn segment_to_flat(address: I32, aperture: I32) -> I64 {
    address.differs(SEGMENT_NULL).select(aperture.concat(address), 0)
}

/// The address in its segment of a flat address. Null stays null.
#[op(cost = 2)]
pub fn flat_to_segment(address: I64) -> I32 {
    address.differs(0).select(address.zext(32), SEGMENT_NULL)
}

/// Whether a flat address lies in the segment with this aperture.
#[op]
pub fn in_aperture(address: I64, aperture: I32) -> I1 {
    address.extract(32, 32).equals(aperture)
}
