//! What a guard sees: matched values, their constants and flags, and facts about them.

use std::cell::Cell;

use smallvec::SmallVec;

use super::arm::Arm;
use super::{ShuffleMask, domain};
use crate::graph::{Graph, Id, Uniformity};
use crate::ir::{Constant, Type};
use crate::memory::pointer::Pointer;
use crate::op::{Flags, Op, Scalar, conditions};
use crate::ops;
use crate::semantics::{Bits, FloatMode, IntoBits};

/// Answers a guard's questions when there is no e-graph: the prover's side of a match.
pub(crate) trait Oracle {
    fn ty(&self, slot: usize) -> Type;
    fn width(&self, slot: usize) -> u32;
    fn address_width(&self, slot: usize) -> Option<u32>;
    fn constant(&self, slot: usize) -> Bits;
    fn mask(&self, slot: usize) -> Option<ShuffleMask>;
    fn mode(&self) -> FloatMode;
    fn fact(&self, fact: &'static Fact, slots: &[usize]) -> Bits;
    /// Takes a condition as given, and says whether the guard should go on.
    fn assume(&self, condition: Bits) -> bool;
    /// The guard has asked what has no answer, so the arm does not fire.
    fn refuse(&self);
    /// The arm whose guard is running.
    fn arm(&self) -> Option<&Arm> {
        None
    }
}

/// A match in an e-graph.
pub(crate) struct Found<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) arm: &'a Arm,
    /// The class in each slot.
    pub(crate) classes: &'a [Id; Arm::MAX_NAMES],
    /// The guard has asked what has no answer, or met a type that it was not checked with.
    pub(crate) is_refused: Cell<bool>,
    pub(crate) seen: Cell<Seen>,
}

/// How much of a match a guard has looked at. A guard is a function of what it is told, so it gives the
/// same answer for each match that agrees in that much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Seen {
    RootType,
    RootUniformity,
    More,
}

impl Found<'_> {
    /// Notes that the guard has seen this much of a name, which is more if that is not the root.
    #[inline]
    fn show(&self, slot: usize, of_root: Seen) {
        self.seen.set(self.seen.get().max(if slot == 0 { of_root } else { Seen::More }));
    }

    #[inline]
    fn ty(&self, slot: usize) -> Type {
        self.show(slot, Seen::RootType);
        self.graph.node(self.classes[slot]).ty()
    }

    /// The e-graph, for a question about more than a type.
    #[inline]
    fn shown_graph(&self) -> &Graph {
        self.seen.set(Seen::More);
        self.graph
    }

    fn mask(&self, slot: usize) -> Option<ShuffleMask> {
        self.seen.set(Seen::More);
        (self.arm.domain().masks >> slot & 1 == 1).then_some(())?;
        let constant = self.graph.constant(self.classes[slot])?;
        let entry = |lane: u32| match constant.element(lane as usize, Type::I32) {
            Some(Constant::Bits(index)) => Bits::new(32, index),
            _ => ShuffleMask::POISON,
        };
        Some(ShuffleMask::from_fn(self.ty(slot).lanes()?, entry))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Graph(&'a Found<'a>),
    Oracle(&'a dyn Oracle),
}

impl<'a> Subject<'a> {
    pub(super) fn arm(self) -> Option<&'a Arm> {
        match self {
            Subject::Graph(found) => Some(found.arm),
            Subject::Oracle(oracle) => oracle.arm(),
        }
    }

    /// The answer to a question, or else a stand-in with which the guard runs on in vain.
    fn or_refuse<T>(self, answer: Option<T>, stand_in: T) -> T {
        match (&answer, self) {
            (Some(_), _) => {}
            (None, Subject::Graph(found)) => found.is_refused.set(true),
            (None, Subject::Oracle(oracle)) => oracle.refuse(),
        }
        answer.unwrap_or(stand_in)
    }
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
            Subject::Graph(found) => {
                let ty = found.ty(self.slot);
                self.subject.or_refuse(Some(ty).filter(|&ty| domain::may_be_read(ty)), ty)
            }
            Subject::Oracle(oracle) => oracle.ty(self.slot),
        }
    }

    /// The width of one lane. That of a pointer is 64: see [`Matched::address_width`].
    #[inline]
    pub fn width(self) -> u32 {
        match self.subject {
            Subject::Graph(found) => found.ty(self.slot).scalar_bits(),
            Subject::Oracle(oracle) => oracle.width(self.slot),
        }
    }

    /// The number of its lanes, which is 1 for a scalar.
    pub fn lanes(self) -> u32 {
        self.ty().lanes().unwrap_or(1)
    }

    /// The width of all its lanes together.
    pub fn size(self) -> u32 {
        self.width() * self.lanes()
    }

    /// The width of a pointer in its module's data layout. The arm does not fire unless this is a
    /// pointer of 32 or 64 bits.
    pub fn address_width(self) -> u32 {
        let width = match self.subject {
            Subject::Graph(found) => {
                domain::address_width(found.ty(self.slot), &found.shown_graph().layout)
            }
            Subject::Oracle(oracle) => oracle.address_width(self.slot),
        };
        self.subject.or_refuse(width, 64)
    }

    /// The entries of a shuffle's mask. The arm does not fire unless the name stands only as a mask.
    pub fn mask(self) -> ShuffleMask {
        let mask = match self.subject {
            Subject::Graph(found) => found.mask(self.slot),
            Subject::Oracle(oracle) => oracle.mask(self.slot),
        };
        self.subject.or_refuse(mask, ShuffleMask(Box::default()))
    }

    /// The floating-point mode of its function.
    pub fn mode(self) -> FloatMode {
        match self.subject {
            Subject::Graph(found) => found.shown_graph().mode(),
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
    /// The size of all the lanes of the value that this is one lane of, in memory.
    pub(crate) bytes: u32,
    /// The object and the address, if it is a pointer.
    pub(crate) pointer: Option<Pointer>,
}

/// Something that guards can ask of values: how the e-graph answers, and what the answer promises.
///
/// The prover takes the answer as any one that keeps the promise.
pub struct Fact {
    pub(crate) name: &'static str,
    /// The answer is as wide as the first value, and not a truth value.
    pub(crate) is_wide: bool,
    /// The answer depends on nothing but the first value's uniformity.
    is_of_uniformity: bool,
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
        Fact { name, is_wide: false, is_of_uniformity: false, compute, promise }
    }

    /// A fact whose answer is as wide as the first value, such as a mask or a bound.
    pub const fn wide(
        name: &'static str,
        compute: fn(&Graph, &[Id]) -> Bits,
        promise: fn(Bits, &[Witness]) -> Bits,
    ) -> Fact {
        Fact { name, is_wide: true, is_of_uniformity: false, compute, promise }
    }

    /// A truth value that promises nothing: it only says where a rule pays.
    pub const fn hint(name: &'static str, compute: fn(&Graph, &[Id]) -> Bits) -> Fact {
        Fact::truth(name, compute, |_, _| Bits::TRUE)
    }

    /// A fact whose answer is whether a value varies no more than `at_most` between lanes.
    pub const fn uniformity(
        name: &'static str,
        at_most: Uniformity,
        promise: fn(Bits, &[Witness]) -> Bits,
    ) -> Fact {
        let compute: fn(&Graph, &[Id]) -> Bits = match at_most {
            Uniformity::Scalar => {
                |graph, x| (graph.facts(x[0]).uniformity == Uniformity::Scalar).into()
            }
            Uniformity::Uniform => {
                |graph, x| (graph.facts(x[0]).uniformity <= Uniformity::Uniform).into()
            }
            Uniformity::Divergent => |_, _| Bits::TRUE,
        };
        Fact { name, is_wide: false, is_of_uniformity: true, compute, promise }
    }

    /// The answer for these values.
    #[inline]
    pub fn ask<const N: usize>(&'static self, values: [Matched<'_>; N]) -> Bits {
        match values[0].subject {
            // Nothing is known of the bits of a struct.
            subject @ Subject::Graph(found)
                if self.is_wide && found.ty(values[0].slot).is_compound() =>
            {
                subject.or_refuse(None, Bits::FALSE)
            }
            Subject::Graph(found) => {
                let of_root = if self.is_of_uniformity { Seen::RootUniformity } else { Seen::More };
                found.show(values[0].slot, of_root);
                (self.compute)(found.graph, &values.map(|value| found.classes[value.slot]))
            }
            Subject::Oracle(oracle) => oracle.fact(self, &values.map(|value| value.slot)),
        }
    }
}

/// The value of a `const` block, before it takes the type of its place.
#[derive(Clone, Debug)]
pub enum Computed {
    /// Bits, to be zero-extended or truncated.
    Bits(Bits),
    /// An integer, to be truncated.
    Int(i128),
    /// A float, to be rounded.
    Float(f64),
    /// A vector of `i32`.
    Mask(ShuffleMask),
}

impl Computed {
    /// Its bits as a scalar or a splat.
    pub(crate) fn to_bits(&self, ty: Type) -> Option<Bits> {
        let width = Some(ty.scalar_bits()).filter(|&width| width > 0)?;
        match *self {
            Computed::Bits(bits) => Some(bits.zext(width)),
            Computed::Int(value) => Some(value.into_bits(width)),
            Computed::Float(value) => ty.is_float().then(|| value.into_bits(width)),
            Computed::Mask(_) => None,
        }
    }

    /// Its entries, if it is a mask that an arm may use as a constant of this element type.
    pub(crate) fn to_mask(&self, arm: &Arm, ty: Type) -> Option<&[Bits]> {
        let Computed::Mask(mask) = self else { return None };
        let fits = (1..=Type::MAX_LANES).contains(&mask.lanes()) && ty.element() == Type::I32;
        (fits && arm.domain().moves_lanes).then_some(&mask.0)
    }
}

/// Whether IR has a constant of a type with these bits. Not every four bits are an integer predicate,
/// and the only pointer is null.
#[inline]
pub(crate) fn is_constant_of(ty: Type, bits: Bits) -> Bits {
    match ty {
        Type::INT_CONDITION => {
            conditions(ty).fold(Bits::FALSE, |any, (code, _)| any | bits.equals(code))
        }
        _ if ty.is_pointer() => bits.equals(0),
        _ => Bits::TRUE,
    }
}

/// Whether an op's immediate operand may have these bits.
pub(crate) fn is_immediate_of(op: Op, bits: Bits) -> Bits {
    match op {
        _ if op == ops::load::OP || op == ops::store::OP => {
            bits.is_power_of_two() & bits.ule(1u64 << 32)
        }
        _ if op == ops::is_fpclass::OP => bits.ult(1 << 10),
        _ => Bits::TRUE,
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
computed_from! { Bits: Bits; Int: bool i32 u32 i64 u64 i128; Float: f64; Mask: ShuffleMask; }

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
    #[inline]
    pub fn constant(&self, slot: usize) -> Bits {
        match self.subject {
            Subject::Graph(found) => {
                found.shown_graph().bits(found.classes[slot]).unwrap_or(Bits::FALSE)
            }
            Subject::Oracle(oracle) => oracle.constant(slot),
        }
    }

    /// A captured set of flags.
    pub fn flags(&self, slot: usize) -> Flags {
        if let Subject::Graph(found) = self.subject {
            found.seen.set(Seen::More);
        }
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
