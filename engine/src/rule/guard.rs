//! What a guard sees: matched values, their constants and flags, and facts about them.

use smallvec::SmallVec;

use super::arm::Arm;
use crate::graph::{Graph, Id};
use crate::ir::Type;
use crate::op::{Flags, Scalar};
use crate::semantics::{Bits, FloatMode, IntoBits};

/// Answers a guard's questions when there is no e-graph: the prover's side of a match.
pub(crate) trait Oracle {
    fn ty(&self, slot: usize) -> Type;
    fn constant(&self, slot: usize) -> Bits;
    fn mode(&self) -> FloatMode;
    fn fact(&self, fact: &'static Fact, slots: &[usize]) -> Bits;
    /// Takes a condition as given, and says whether the guard should go on.
    fn assume(&self, condition: Bits) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// An e-graph, and the class in each slot.
    Graph(&'a Graph, &'a [Id; Arm::MAX_NAMES]),
    Oracle(&'a dyn Oracle),
}

/// A value that a pattern has bound, as a guard sees it.
#[derive(Clone, Copy)]
pub struct Matched<'a> {
    subject: Subject<'a>,
    slot: usize,
}

impl Matched<'_> {
    /// Its type.
    #[inline]
    pub fn ty(self) -> Type {
        match self.subject {
            Subject::Graph(graph, classes) => graph.facts(classes[self.slot]).ty,
            Subject::Oracle(oracle) => oracle.ty(self.slot),
        }
    }

    /// The width of one lane.
    #[inline]
    pub fn width(self) -> u32 {
        self.ty().scalar_bits()
    }

    /// The width of all its lanes together.
    pub fn size(self) -> u32 {
        self.width() * self.ty().lanes().unwrap_or(1)
    }

    /// The floating-point mode of its function.
    pub fn mode(self) -> FloatMode {
        match self.subject {
            Subject::Graph(graph, _) => graph.mode(),
            Subject::Oracle(oracle) => oracle.mode(),
        }
    }

    /// A constant as wide as one of its lanes.
    pub fn bits(self, value: impl IntoBits) -> Bits {
        value.into_bits(self.width()).zext(self.width())
    }
}

/// A value as the promise of a [`Fact`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// The value.
    pub value: Scalar,
    /// Whether it may differ from use to use, as a truth value.
    pub undef: Bits,
    /// The floating-point mode of its function.
    pub mode: FloatMode,
}

/// Something that guards can ask of values: how the e-graph answers, and what the answer promises.
///
/// The prover takes the answer as any one that keeps the promise.
pub struct Fact {
    pub(crate) name: &'static str,
    /// The answer is as wide as the first value, and not a truth value.
    pub(crate) is_wide: bool,
    pub(crate) compute: fn(&Graph, &[Id]) -> Bits,
    pub(crate) promise: fn(Bits, &[Witness]) -> Bits,
}

impl std::fmt::Debug for Fact {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Fact {
    /// A fact whose answer is a truth value. `promise` is given that answer and the values.
    pub const fn truth(
        name: &'static str,
        compute: fn(&Graph, &[Id]) -> Bits,
        promise: fn(Bits, &[Witness]) -> Bits,
    ) -> Fact {
        Fact { name, is_wide: false, compute, promise }
    }

    /// A fact whose answer is as wide as the first value, such as a mask or a bound.
    pub const fn wide(
        name: &'static str,
        compute: fn(&Graph, &[Id]) -> Bits,
        promise: fn(Bits, &[Witness]) -> Bits,
    ) -> Fact {
        Fact { name, is_wide: true, compute, promise }
    }

    /// A truth value that promises nothing: it only says where a rule pays.
    pub const fn hint(name: &'static str, compute: fn(&Graph, &[Id]) -> Bits) -> Fact {
        Fact::truth(name, compute, |_, _| Bits::TRUE)
    }

    /// The answer for these values.
    #[inline]
    pub fn ask<const N: usize>(&'static self, values: [Matched<'_>; N]) -> Bits {
        match values[0].subject {
            Subject::Graph(graph, classes) => {
                (self.compute)(graph, &values.map(|value| classes[value.slot]))
            }
            Subject::Oracle(oracle) => oracle.fact(self, &values.map(|value| value.slot)),
        }
    }
}

/// The value of a `const` block, before it takes the type of its place.
#[derive(Clone, Copy, Debug)]
pub enum Computed {
    /// Bits, to be zero-extended or truncated.
    Bits(Bits),
    /// An integer, to be truncated.
    Int(i128),
    /// A float, to be rounded.
    Float(f64),
}

impl Computed {
    pub(crate) fn to_bits(self, ty: Type) -> Option<Bits> {
        let width = Some(ty.scalar_bits()).filter(|&width| width > 0)?;
        match self {
            Computed::Bits(bits) => Some(bits.zext(width)),
            Computed::Int(value) => Some(value.into_bits(width)),
            Computed::Float(value) => ty.is_float().then(|| value.into_bits(width)),
        }
    }
}

macro_rules! computed_from {
    ($($variant:ident: $($ty:ty)*;)*) => {$($(
        impl From<$ty> for Computed {
            #[allow(clippy::useless_conversion)]
            fn from(value: $ty) -> Computed {
                Computed::$variant(value.into())
            }
        }
    )*)*};
}
computed_from! { Bits: Bits; Int: bool i32 u32 i64 u64 i128; Float: f64; }

impl From<u128> for Computed {
    fn from(value: u128) -> Computed {
        Computed::Int(value as i128)
    }
}

/// One match of an arm, as its guard function is given it.
pub struct Match<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) captured: [Flags; Arm::MAX_CAPTURES],
    pub(crate) computed: SmallVec<[Computed; 4]>,
    /// The conjunct at which the guard stopped.
    pub(crate) failed: &'static str,
}

impl<'a> Match<'a> {
    #[inline]
    pub(crate) fn new(subject: Subject<'a>, captured: [Flags; Arm::MAX_CAPTURES]) -> Match<'a> {
        Match { subject, captured, computed: SmallVec::new(), failed: "" }
    }

    /// Notes the conjunct that does not hold, and gives the guard's answer.
    #[inline]
    pub fn fails(&mut self, conjunct: &'static str) -> bool {
        self.failed = conjunct;
        false
    }

    /// The value in a slot.
    #[inline]
    pub fn value(&self, slot: usize) -> Matched<'a> {
        Matched { subject: self.subject, slot }
    }

    /// The constant in a slot.
    pub fn constant(&self, slot: usize) -> Bits {
        match self.subject {
            Subject::Graph(graph, classes) => graph.bits(classes[slot]).unwrap_or(Bits::FALSE),
            Subject::Oracle(oracle) => oracle.constant(slot),
        }
    }

    /// A captured set of flags.
    pub fn flags(&self, slot: usize) -> Flags {
        self.captured[slot]
    }

    /// Whether to go on after this condition.
    #[inline]
    pub fn assume(&self, condition: impl Into<Bits>) -> bool {
        match self.subject {
            Subject::Graph(..) => condition.into().is_true(),
            Subject::Oracle(oracle) => oracle.assume(condition.into()),
        }
    }

    /// Gives the next `const` block its value.
    pub fn set(&mut self, slot: usize, value: impl Into<Computed>) {
        debug_assert_eq!(slot, self.computed.len());
        self.computed.push(value.into());
    }
}

/// `a && b`.
#[inline]
pub fn both<B: Into<Bits>>(a: impl Into<Bits>, b: impl FnOnce() -> B) -> Bits {
    let a = a.into();
    if a.is_literally(0) { a } else { a & b().into() }
}

/// `a || b`.
#[inline]
pub fn at_least_one<B: Into<Bits>>(a: impl Into<Bits>, b: impl FnOnce() -> B) -> Bits {
    let a = a.into();
    if a.is_literally(1) { a } else { a | b().into() }
}

/// `==` and `!=` in a guard, on anything but [`Bits`], whose own methods of these names win.
pub trait PlainEquality: PartialEq + Sized {
    /// `==`.
    fn equals(self, other: Self) -> bool {
        self == other
    }

    /// `!=`.
    fn differs(self, other: Self) -> bool {
        self != other
    }
}

impl<T: PartialEq> PlainEquality for T {}

/// The ordering operators in a guard, on anything but [`Bits`].
pub trait PlainOrder: PartialOrd + Sized {
    /// `<`.
    fn ult(self, other: Self) -> bool {
        self < other
    }

    /// `<=`.
    fn ule(self, other: Self) -> bool {
        self <= other
    }

    /// `>`.
    fn ugt(self, other: Self) -> bool {
        self > other
    }

    /// `>=`.
    fn uge(self, other: Self) -> bool {
        self >= other
    }
}

impl<T: PartialOrd> PlainOrder for T {}
