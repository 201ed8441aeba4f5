//! Further integer operations on [`Bits`], such as minimums and overflow tests. They are built from
//! the primitives, so the prover needs to know nothing of them.

use super::{Bits, IntoBits};

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident |$a:ident, $b:ident| $meaning:expr,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self, other: impl IntoBits) -> Bits {
            let ($a, $b) = (self, other.into_bits(self.width()));
            $meaning
        }
    )*};
}
pub(super) use comparisons as derived;

/// The low `width` bits as a signed number. With no bits, that is zero.
#[inline]
pub(crate) const fn sign_extended(bits: u128, width: u32) -> i128 {
    let spare = Bits::MAX_WIDTH - width;
    (bits as i128).unbounded_shl(spare).unbounded_shr(spare)
}

impl Bits {
    comparisons! {
        /// Unsigned `<=`.
        ule |a, b| !b.ult(a),
        /// Unsigned `>`.
        ugt |a, b| b.ult(a),
        /// Unsigned `>=`.
        uge |a, b| !a.ult(b),
        /// Signed `<=`.
        sle |a, b| !b.slt(a),
        /// Signed `>`.
        sgt |a, b| b.slt(a),
        /// Signed `>=`.
        sge |a, b| !a.slt(b),
        /// The unsigned minimum.
        umin |a, b| a.ult(b).select(a, b),
        /// The unsigned maximum.
        umax |a, b| a.ult(b).select(b, a),
        /// The signed minimum.
        smin |a, b| a.slt(b).select(a, b),
        /// The signed maximum.
        smax |a, b| a.slt(b).select(b, a),
        /// Whether the unsigned sum wraps.
        uadd_overflows |a, b| (a + b).ult(a),
        /// Whether the signed sum wraps.
        sadd_overflows |a, b| (((a + b) ^ a) & ((a + b) ^ b)).sign(),
        /// Whether the signed difference wraps.
        ssub_overflows |a, b| ((a ^ b) & ((a - b) ^ a)).sign(),
        /// Whether the unsigned product wraps.
        umul_overflows |a, b| a.umul_high(b).differs(0),
        /// Whether the signed product wraps.
        smul_overflows |a, b| a.smul_high(b).differs((a * b).ashr(a.width() - 1)),
    }

    /// One bit, as a truth value.
    #[inline]
    pub fn bit(self, index: u32) -> Bits {
        self.extract(index, 1)
    }

    /// The highest bit, as a truth value.
    #[inline]
    pub fn sign(self) -> Bits {
        self.bit(self.width() - 1)
    }

    /// The absolute value, which wraps for the least one.
    pub fn abs(self) -> Bits {
        self.sign().select(-self, self)
    }

    /// The number of trailing zeros; the width for zero.
    pub fn trailing_zeros(self) -> Bits {
        self.reverse_bits().leading_zeros()
    }

    /// The index of the highest set bit.
    pub fn log2(self) -> Bits {
        -self.leading_zeros() + (self.width() - 1)
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(self) -> Bits {
        self.differs(0) & (self & (self - 1)).equals(0)
    }

    /// Whether the set bits, if any, are the lowest ones.
    pub fn is_low_mask(self) -> Bits {
        (self & (self + 1)).equals(0)
    }

    /// A value of this width with its lowest `self` bits set.
    pub fn low_mask(self) -> Bits {
        !(Bits::ones(self.width()) << self)
    }

    /// The bytes in the opposite order.
    pub fn swap_bytes(self) -> Bits {
        let bytes = (0..self.width() / 8).map(|index| self.extract(index * 8, 8));
        bytes.reduce(Bits::concat).unwrap_or(self)
    }

    /// Whether this truth value being set means that `other` is.
    pub fn implies(self, other: impl IntoBits) -> Bits {
        !self | other
    }
}
