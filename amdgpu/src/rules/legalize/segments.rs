//! Legalizes the casts between flat addresses and those of LDS or scratch memory.

use crate::rules::prelude::*;
use crate::target::ops::segments::*;

/// An address gets its aperture, unless it is null.
#[legalize]
fn cast_to_flat(root: I64) -> I64 {
    match root {
        segment_to_flat(p, aperture) => select(icmp(Eq, p, -1), 0, join(p, aperture)),
    }
}

/// An address with a clear bit is not null.
#[combine]
fn cast_of_valid_address(root: I64) -> I64 {
    match root {
        segment_to_flat(p, aperture) if known_zeros(p) != 0 => join(p, aperture),
    }
}

/// An address loses its aperture, unless it is null.
#[legalize]
fn cast_to_segment(root: I32) -> I32 {
    match root {
        flat_to_segment(p) => select(icmp(Eq, p, 0), -1, low(p)),
    }
}

/// The aperture is the high half.
#[legalize]
fn aperture_test(root: I1) -> I1 {
    match root {
        in_aperture(p, aperture) => icmp(Eq, high(p), aperture),
    }
}
