//! The classes that a float may be in, as bits of the mask of `llvm.is.fpclass`.

use super::{Applied, Facts};
use crate::op::flags::names::{Ninf, Nnan, Nsz};

pub(crate) const SIGNALLING: u16 = 0x001;
pub(crate) const NAN: u16 = 0x003;
pub(crate) const INFINITE: u16 = 0x204;
/// The denormals of either sign.
pub(crate) const DENORMAL: u16 = 0x090;
pub(crate) const ZERO: u16 = 0x060;
pub(crate) const NEGATIVE_ZERO: u16 = 0x020;
pub(crate) const NEGATIVE: u16 = 0x03c;
pub(crate) const ANY: u16 = 0x3ff;

/// What a float's flags rule out.
pub(super) fn apply_flags(out: &mut Facts, x: Applied<'_>) {
    out.classes &= !(if x.has(Nnan) { NAN } else { 0 } | if x.has(Ninf) { INFINITE } else { 0 });
    if x.has(Nsz) && out.classes & ZERO != 0 {
        out.classes |= ZERO;
    }
}
