//! Finds the multipliers that stand in for division by a constant, after Granlund and Montgomery.
//! It takes a divisor and the range of the dividend, and gives a multiplier and a shift.

use eggfold_engine::semantics::Bits;

/// `x / d` is `x * multiplier >> shift`, in unbounded arithmetic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Magic {
    pub(super) multiplier: u128,
    pub(super) shift: u32,
}

impl Magic {
    /// Finds the multiplier with the least shift, from `least_shift` on, that is right for every
    /// `x` up to `most`.
    ///
    /// The multiplier is `2^shift / d` rounded up, which is too large by `excess / d`. That error
    /// times `x` must stay below `2^shift / d`.
    fn search(divisor: u128, most: u128, least_shift: u32) -> Magic {
        let (mut quotient, mut remainder, mut shift) = (0, 1, 0);
        while shift < least_shift || ((divisor - remainder) * most).unbounded_shr(shift) != 0 {
            quotient = quotient * 2 + remainder * 2 / divisor;
            (remainder, shift) = (remainder * 2 % divisor, shift + 1);
        }
        Magic { multiplier: quotient + 1, shift }
    }

    /// The multiplier for a divisor. There is none for a power of two, or for operands of more than
    /// 64 bits.
    fn new(divisor: Bits, most: Bits, least_shift: u32) -> Option<Magic> {
        let value = divisor.known().filter(|&value| value != 0 && !value.is_power_of_two())?;
        let most = most.known().filter(|_| divisor.width() <= 64)?;
        Some(Magic::search(value, most, least_shift))
    }

    /// For a product that does not overflow.
    pub(super) fn in_low_half(divisor: Bits, most: Bits) -> Option<Magic> {
        let fits = |product: u128| product >> divisor.width() == 0;
        Magic::new(divisor, most, 0).filter(|magic| magic.shift < divisor.width()).filter(|magic| {
            most.known().and_then(|most| magic.multiplier.checked_mul(most)).is_some_and(fits)
        })
    }

    /// The multiplier for use with the high half of the product, so `shift` counts from that half.
    /// It may have one bit more than the operands.
    pub(super) fn in_high_half(divisor: Bits, most: Bits) -> Option<Magic> {
        let magic = Magic::new(divisor, most, divisor.width())?;
        Some(Magic { shift: magic.shift - divisor.width(), ..magic })
    }

    /// For the high half of a signed product, by the divisor's magnitude.
    pub(super) fn signed(divisor: Bits) -> Option<Magic> {
        Magic::in_high_half(divisor.abs(), Bits::sign_mask(divisor.width()))
    }

    pub(super) fn fits(self, bits: u32) -> bool {
        self.multiplier >> bits == 0
    }
}

/// The inverse of an odd number, modulo two to the power of its width.
pub(super) fn inverse(odd: Bits) -> Bits {
    // An odd number is its own inverse to three bits, and each of Newton's steps doubles that.
    (0..6).fold(odd, |guess, _| guess * (-(odd * guess) + 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multipliers_divide_every_byte_exactly() {
        for (divisor, most) in (3..=255u128).flat_map(|divisor| [(divisor, 255), (divisor, 31)]) {
            let Some(magic) = Magic::in_high_half(Bits::new(8, divisor), Bits::new(8, most)) else {
                assert!(divisor.is_power_of_two());
                continue;
            };
            assert!(magic.fits(9));
            assert!((0..=most).all(|x| (x * magic.multiplier) >> (8 + magic.shift) == x / divisor));
        }
    }

    #[test]
    fn an_inverse_undoes_a_product_at_full_width() {
        let odd = Bits::new(128, 0x1234_5678_9abc_def1_0fed_cba9_8765_4321);
        assert_eq!((odd * inverse(odd)).known(), Some(1));
    }
}
