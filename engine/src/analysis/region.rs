//! The values that satisfy a comparison with a constant: a range that may wrap around.

use crate::op_prelude::*;

/// `size` values from `low` up. It runs on symbolic bits too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub(crate) low: Bits,
    /// Zero if it holds no value, or if [`Region::of`] was given a comparison that always holds.
    pub(crate) size: Bits,
}

impl Region {
    pub(crate) fn between(low: Bits, end: Bits) -> Region {
        Region { low, size: end - low }
    }

    /// The `x` for which `x predicate c` holds.
    pub(crate) fn of(predicate: Bits, c: Bits) -> Region {
        let least = predicate.is_signed().select(Bits::sign_mask(c.width()), 0);
        let (equal, greater, less) = (predicate.bit(0), predicate.bit(1), predicate.bit(2));
        let (start, end) = (equal.select(c, c + 1), equal.select(c + 1, c));
        Region::between(
            (less & !greater).select(least, start),
            (greater & !less).select(least, end),
        )
    }

    pub(crate) fn end(self) -> Bits {
        self.low + self.size
    }

    /// Whether it holds some values and not others.
    pub(crate) fn is_proper(self) -> Bits {
        self.size.differs(0)
    }

    pub(crate) fn contains(self, value: Bits) -> Bits {
        (value - self.low).ult(self.size)
    }

    /// The `x` for which `x + offset` is in it.
    pub(crate) fn before_adding(self, offset: Bits) -> Region {
        Region { low: self.low - offset, ..self }
    }

    /// The `x` for which `c - x` is in it.
    pub(crate) fn before_taking_from(self, c: Bits) -> Region {
        Region { low: c - self.end() + 1, ..self }
    }

    pub(crate) fn complement(self) -> Region {
        Region { low: self.end(), size: -self.size }
    }

    /// Whether each of two proper regions starts inside the other, which leaves two pieces.
    pub(crate) fn splits(self, other: Region) -> Bits {
        self.contains(other.low) & other.contains(self.low) & self.low.differs(other.low)
    }

    /// The values in both, unless one [splits](Region::splits) the other.
    pub(crate) fn meet(self, other: Region) -> Region {
        let low = self.contains(other.low).select(other.low, self.low);
        let size = (self.end() - low).umin(other.end() - low);
        Region { low, size: (self.contains(low) & other.contains(low)).select(size, 0) }
    }

    /// Whether no value is in both.
    pub(crate) fn misses(self, other: Region) -> Bits {
        !self.contains(other.low) & !other.contains(self.low)
    }

    /// Whether one comparison with a constant tests for it.
    pub(crate) fn is_comparison(self) -> Bits {
        let is_edge = |bound: Bits| (bound << 1).equals(0);
        self.is_proper()
            & (self.size.equals(1) | self.size.equals(-1) | is_edge(self.low) | is_edge(self.end()))
    }

    /// That comparison's predicate and constant.
    pub(crate) fn comparison(self) -> (Bits, Bits) {
        let (low, end, least) = (self.low, self.end(), Bits::sign_mask(self.low.width()));
        let forms = [
            (end.equals(0), Ugt.code(), low - 1),
            (low.equals(least), Slt.code(), end),
            (low.equals(0) & end.differs(least), Ult.code(), end),
            (self.size.equals(-1), Ne.code(), end),
            (self.size.equals(1), Eq.code(), low),
        ];
        forms.into_iter().fold((Bits::new(4, Sgt.code()), low - 1), |so_far, (fits, code, c)| {
            (fits.select(Bits::new(4, code), so_far.0), fits.select(c, so_far.1))
        })
    }
}

/// The `x` for which `x & mask` is `value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitTest {
    pub(crate) mask: Bits,
    pub(crate) value: Bits,
    /// Whether the comparison that it was made from is such a test.
    pub(crate) is_exact: Bits,
}

impl BitTest {
    /// The test that `(x & mask) predicate c` is.
    pub(crate) fn of(predicate: Bits, mask: Bits, c: Bits) -> BitTest {
        let other_value = predicate.equals(Ne) & mask.is_power_of_two() & (c & !mask).equals(0);
        let region = Region::of(
            other_value.select(Bits::new(4, Eq.code()), predicate),
            other_value.select(c ^ mask, c),
        );
        let (mask, value) = (mask & -region.size, region.low);
        BitTest { mask, value, is_exact: region.size.is_power_of_two() & (value & !mask).equals(0) }
    }

    /// Whether the two want different values in some bit.
    pub(crate) fn conflicts(self, other: BitTest) -> Bits {
        ((self.value ^ other.value) & self.mask & other.mask).differs(0)
    }
}
