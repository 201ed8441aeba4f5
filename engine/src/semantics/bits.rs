//! [`Bits`], the type that all meanings compute with: a bit vector that is either known or a
//! symbolic term. Its basic operations are here. They give a known result for known operands, and
//! otherwise a new term.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::primitive::Primitive;
use super::sign_extended;
use super::term::{Term, TermId};

/// A bit vector of 1 to 128 bits. A truth value is one bit wide, and a float is its encoding.
///
/// Op meanings, guards and constant expressions are plain functions over `Bits`. Given known
/// values they compute; given symbolic ones they build a term for the prover. So they choose with
/// [`Bits::select`] and not with `if`. An integer operand takes the width of the other operand.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::semantics::Bits;
///
/// let a = Bits::new(8, 200);
/// assert_eq!((a + 100).known(), Some(44));
/// assert!(a.slt(0).is_true());
/// ```
#[derive(Clone, Copy, Eq)]
pub struct Bits {
    payload: u128,
    width: u8,
    symbolic: bool,
}

/// Like [`Bits::known`], this looks at the value, so a rule that needs it is only tested.
/// [`Bits::equals`] can be proved.
impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Bits) -> bool {
        let is_same = self.identity() == other.identity();
        if !is_same && (self.symbolic || other.symbolic) {
            super::term::note_comparison();
        }
        is_same
    }
}

impl Hash for Bits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// What can stand beside a [`Bits`] as an operand.
pub trait IntoBits {
    /// The value, in `width` bits if it has no width of its own.
    fn into_bits(self, width: u32) -> Bits;
}

impl IntoBits for Bits {
    #[inline]
    fn into_bits(self, _: u32) -> Bits {
        self
    }
}

macro_rules! integers_into_bits {
    ($($integer:ty)*) => {$(
        impl IntoBits for $integer {
            #[inline]
            fn into_bits(self, width: u32) -> Bits {
                Bits::new(width, self as u128)
            }
        }
    )*};
}
integers_into_bits!(bool i32 u32 i64 u64 i128 u128 usize);

impl IntoBits for f64 {
    fn into_bits(self, width: u32) -> Bits {
        Bits::float(width, self)
    }
}

impl From<bool> for Bits {
    #[inline]
    fn from(truth: bool) -> Bits {
        Bits::new(1, truth.into())
    }
}

#[inline]
pub(super) const fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

macro_rules! binary_primitives {
    ($($(#[$doc:meta])* $name:ident => $primitive:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self, other: impl IntoBits) -> Bits {
            self.binary(Primitive::$primitive, self.width(), other)
        }
    )*};
}
pub(super) use binary_primitives;

impl Bits {
    /// The widest value.
    pub const MAX_WIDTH: u32 = 128;
    /// The truth value 0.
    pub const FALSE: Bits = Bits::new(1, 0);
    /// The truth value 1.
    pub const TRUE: Bits = Bits::new(1, 1);

    /// The low `width` bits of `value`.
    #[inline]
    pub const fn new(width: u32, value: u128) -> Bits {
        debug_assert!(width >= 1 && width <= Bits::MAX_WIDTH);
        Bits { payload: value & mask(width), width: width as u8, symbolic: false }
    }

    /// All `width` bits set.
    #[inline]
    pub const fn ones(width: u32) -> Bits {
        Bits::new(width, u128::MAX)
    }

    /// The sign bit alone: the least signed value.
    pub const fn sign_mask(width: u32) -> Bits {
        Bits::new(width, 1 << (width - 1))
    }

    #[inline]
    fn identity(self) -> (u128, u8, bool) {
        (self.payload, self.width, self.symbolic)
    }

    pub(super) fn from_term(id: TermId, width: u32) -> Bits {
        Bits { payload: id.0.into(), width: width as u8, symbolic: true }
    }

    /// The term that a symbolic value stands for.
    #[doc(hidden)]
    pub fn term(self) -> Option<TermId> {
        self.symbolic.then_some(TermId(self.payload as u32))
    }

    /// The number of bits.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width as u32
    }

    /// The unsigned value, unless it is symbolic.
    ///
    /// A rule that needs this of a symbolic constant cannot be proved, only tested.
    #[inline]
    pub fn known(self) -> Option<u128> {
        if self.symbolic {
            super::term::note_escape();
            return None;
        }
        Some(self.payload)
    }

    /// The signed value, unless it is symbolic.
    #[inline]
    pub fn known_signed(self) -> Option<i128> {
        self.known().map(|value| sign_extended(value, self.width()))
    }

    /// Whether this is known not to be zero.
    #[inline]
    pub fn is_true(self) -> bool {
        self.known().is_some_and(|value| value != 0)
    }

    #[inline]
    pub(crate) fn is_literally(self, value: u128) -> bool {
        !self.symbolic && self.payload == value & mask(self.width())
    }

    /// Computes a primitive, or builds its term.
    #[inline(always)]
    pub(crate) fn apply<const N: usize>(primitive: Primitive, width: u32, args: [Bits; N]) -> Bits {
        if args.iter().any(|arg| arg.symbolic) {
            return Term::build(primitive, width, &args);
        }
        let value = |index: usize| if index < N { args[index].payload } else { 0 };
        let values = [value(0), value(1), value(2)];
        Bits::new(width, primitive.compute(values, args[0].width(), width))
    }

    #[inline(always)]
    pub(super) fn binary(self, primitive: Primitive, width: u32, other: impl IntoBits) -> Bits {
        let other = other.into_bits(self.width());
        debug_assert_eq!(self.width, other.width, "the operands of {primitive:?} differ in width");
        Bits::apply(primitive, width, [self, other])
    }

    binary_primitives! {
        /// The unsigned quotient; all ones for a zero divisor.
        udiv => UDiv,
        /// The unsigned remainder; the dividend for a zero divisor.
        urem => URem,
        /// The signed quotient.
        sdiv => SDiv,
        /// The signed remainder.
        srem => SRem,
        /// The high half of the unsigned product.
        umul_high => UMulHigh,
        /// The high half of the signed product.
        smul_high => SMulHigh,
        /// An arithmetic shift; `>>` is the logical one. Long shifts do not wrap.
        ashr => AShr,
    }

    /// Whether the bits are the same.
    #[inline]
    pub fn equals(self, other: impl IntoBits) -> Bits {
        self.binary(Primitive::Equal, 1, other)
    }

    /// Whether any bit differs.
    #[inline]
    pub fn differs(self, other: impl IntoBits) -> Bits {
        !self.equals(other)
    }

    /// Unsigned `<`.
    #[inline]
    pub fn ult(self, other: impl IntoBits) -> Bits {
        self.binary(Primitive::ULess, 1, other)
    }

    /// Signed `<`.
    #[inline]
    pub fn slt(self, other: impl IntoBits) -> Bits {
        self.binary(Primitive::SLess, 1, other)
    }

    /// `then` if this truth value is set, or else `otherwise`.
    #[inline]
    pub fn select(self, then: Bits, otherwise: impl IntoBits) -> Bits {
        let otherwise = otherwise.into_bits(then.width());
        debug_assert!(self.width == 1 && then.width == otherwise.width);
        match (self.symbolic, self.payload) {
            (true, _) => Term::build(Primitive::Select, then.width(), &[self, then, otherwise]),
            (false, 0) => otherwise,
            (false, _) => then,
        }
    }

    /// The `width` bits from bit `low` up.
    #[inline]
    pub fn extract(self, low: u32, width: u32) -> Bits {
        debug_assert!(low + width <= self.width());
        if width == self.width() {
            return self;
        }
        Bits::apply(Primitive::Extract { low: low as u8 }, width, [self])
    }

    /// These bits above those of `low`.
    #[inline]
    pub fn concat(self, low: Bits) -> Bits {
        Bits::apply(Primitive::Concat, self.width() + low.width(), [self, low])
    }

    /// Zero-extends or truncates to `width` bits.
    #[inline]
    pub fn zext(self, width: u32) -> Bits {
        if width <= self.width() {
            return self.extract(0, width);
        }
        Bits::apply(Primitive::ZeroExtend, width, [self])
    }

    /// Sign-extends or truncates to `width` bits.
    #[inline]
    pub fn sext(self, width: u32) -> Bits {
        if width <= self.width() {
            return self.extract(0, width);
        }
        Bits::apply(Primitive::SignExtend, width, [self])
    }

    /// The number of set bits.
    pub fn count_ones(self) -> Bits {
        Bits::apply(Primitive::CountOnes, self.width(), [self])
    }

    /// The number of leading zeros; the width for zero.
    pub fn leading_zeros(self) -> Bits {
        Bits::apply(Primitive::LeadingZeros, self.width(), [self])
    }

    /// The bits in the opposite order.
    pub fn reverse_bits(self) -> Bits {
        Bits::apply(Primitive::ReverseBits, self.width(), [self])
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $primitive:ident,)*) => {$(
        impl<T: IntoBits> $operator<T> for Bits {
            type Output = Bits;

            #[inline]
            fn $method(self, other: T) -> Bits {
                self.binary(Primitive::$primitive, self.width(), other)
            }
        }
    )*};
}
operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
    Shl shl Shl, Shr shr LShr,
}

impl Not for Bits {
    type Output = Bits;

    #[inline]
    fn not(self) -> Bits {
        self ^ Bits::ones(self.width())
    }
}

impl Neg for Bits {
    type Output = Bits;

    #[inline]
    fn neg(self) -> Bits {
        Bits::new(self.width(), 0) - self
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.symbolic {
            true => write!(f, "i{} term {}", self.width, self.payload),
            false => write!(f, "i{} {:#x}", self.width, self.payload),
        }
    }
}
