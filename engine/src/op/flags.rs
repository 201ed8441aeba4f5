//! Instruction flags.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of instruction flags. Flags are part of an e-node's identity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags(u32);

macro_rules! flags {
    ($($(#[$doc:meta])* $constant:ident $in_rules:ident $keyword:literal = $bit:literal,)*) => {
        impl Flags {
            $($(#[$doc])* pub const $constant: Flags = Flags(1 << $bit);)*

            /// Each flag with its keyword, in the order that LLVM prints them.
            pub(crate) const KEYWORDS: &[(Flags, &str)] = &[$((Flags::$constant, $keyword)),*];
        }

        /// The flags as rules write them.
        #[allow(non_upper_case_globals)]
        pub(crate) mod names {
            use super::Flags;

            $($(#[$doc])* pub const $in_rules: Flags = Flags::$constant;)*
            /// Every fast-math flag.
            pub const FastMath: Flags = Flags::FAST_MATH;
        }
    };
}

flags! {
    /// The address stays inside its object.
    INBOUNDS Inbounds "inbounds" = 0,
    /// An unsigned address plus a signed offset does not wrap.
    NUSW Nusw "nusw" = 1,
    /// No unsigned wrap.
    NUW Nuw "nuw" = 2,
    /// No signed wrap.
    NSW Nsw "nsw" = 3,
    /// No set bit is lost.
    EXACT Exact "exact" = 4,
    /// The operands have no set bit in common.
    DISJOINT Disjoint "disjoint" = 5,
    /// The operand is not negative.
    NNEG Nneg "nneg" = 6,
    /// The operands have the same sign.
    SAMESIGN Samesign "samesign" = 7,
    /// A `select` that is poison if any operand is.
    NPO Npo "npo" = 8,
    /// May be reassociated.
    REASSOC Reassoc "reassoc" = 9,
    /// No operand or result is NaN.
    NNAN Nnan "nnan" = 10,
    /// No operand or result is infinite.
    NINF Ninf "ninf" = 11,
    /// The sign of a zero does not matter.
    NSZ Nsz "nsz" = 12,
    /// May multiply by a reciprocal instead of dividing.
    ARCP Arcp "arcp" = 13,
    /// May be fused with a neighbour.
    CONTRACT Contract "contract" = 14,
    /// May be approximated.
    AFN Afn "afn" = 15,
    /// `!fpmath` allows an error of 1 ulp. A back end sets this; IR has no such keyword.
    FPMATH1 FpMath1 "fpmath1" = 16,
    /// `!fpmath` allows an error of 2.5 ulps. It comes with the previous flag.
    FPMATH2 FpMath2 "fpmath2" = 17,
}

impl Flags {
    /// No flag.
    pub const NONE: Flags = Flags(0);
    pub(crate) const ALL: Flags = Flags(u32::MAX);
    /// Every fast-math flag: LLVM's `fast`.
    pub const FAST_MATH: Flags = Flags(0x7f << 9);
    /// The flags that allow other rounding.
    pub(crate) const INEXACT: Flags = Flags::REASSOC
        .union(Flags::ARCP)
        .union(Flags::CONTRACT)
        .union(Flags::AFN)
        .union(Flags::FPMATH1)
        .union(Flags::FPMATH2);

    /// Whether every flag of `other` is here.
    #[inline]
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any flag of `other` is here.
    pub const fn intersects(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }

    /// The flags of either.
    pub const fn union(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    /// These flags but for those of `other`.
    #[inline]
    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// Whether there is no flag.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The keyword of each flag that is here.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        Flags::KEYWORDS.iter().filter(move |(flag, _)| self.contains(*flag)).map(|(_, word)| *word)
    }

    pub(crate) const fn bits(self) -> u32 {
        self.0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        self.union(other)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Flags;

    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.keywords().collect::<Vec<_>>().join(", "))
    }
}
