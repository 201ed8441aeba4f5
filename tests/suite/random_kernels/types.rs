//! The types of a random kernel's values.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ty {
    pub(super) is_float: bool,
    /// Of one lane.
    pub(super) bits: u32,
    /// One for a scalar.
    pub(super) lanes: u32,
}

pub(super) const fn int(bits: u32) -> Ty {
    Ty { is_float: false, bits, lanes: 1 }
}

pub(super) const fn float(bits: u32) -> Ty {
    Ty { is_float: true, bits, lanes: 1 }
}

/// Every kernel has variables of these types.
pub(super) const COMMON: [Ty; 6] = [int(32), int(32), int(64), float(32), int(1), int(1)];

/// Each has a few of these too.
pub(super) const OTHERS: [Ty; 19] = [
    int(8),
    int(8),
    int(16),
    int(16),
    int(7),
    int(24),
    int(33),
    int(128),
    float(16),
    float(16),
    float(64),
    float(64),
    float(16).times(2),
    float(16).times(4),
    float(32).times(2),
    int(16).times(2),
    int(16).times(3),
    int(8).times(4),
    int(32).times(3),
];

impl Ty {
    pub(super) const fn times(self, lanes: u32) -> Ty {
        Ty { lanes, ..self }
    }

    /// The integers of the same size.
    pub(super) fn integer(self) -> Ty {
        Ty { is_float: false, ..self }
    }

    /// What comparing it gives.
    pub(super) fn truth(self) -> Ty {
        int(1).times(self.lanes)
    }

    pub(super) fn size(self) -> u32 {
        self.bits * self.lanes
    }

    /// As the names of intrinsics spell it.
    pub(super) fn suffix(self) -> String {
        let lanes = if self.lanes > 1 { format!("v{}", self.lanes) } else { String::new() };
        format!("{lanes}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    /// The constant with this in every lane.
    pub(super) fn splat(self, lane: impl fmt::Display) -> String {
        if self.lanes > 1 { format!("splat ({} {lane})", self.times(1)) } else { lane.to_string() }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (2.., ..) => write!(f, "<{} x {}>", self.lanes, self.times(1)),
            (_, false, bits) => write!(f, "i{bits}"),
            (_, _, 16) => write!(f, "half"),
            (_, _, 32) => write!(f, "float"),
            _ => write!(f, "double"),
        }
    }
}
