//! One arm of a rule, as data. The matcher, the prover and the listing all read this form.

use std::ops::{BitAnd, BitOr};

use smallvec::SmallVec;

use super::guard::Match;
use crate::ir::{Type, TypeKind};
use crate::op::{Flags, Op, TypeExpr};
use crate::semantics::Bits;

/// A term of one arm. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermId(pub(crate) u16);

impl TermId {
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub(crate) kind: TermKind,
    pub(crate) ty: TypeExpr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TermKind {
    /// The name in this slot. Slot 0 is the root.
    Variable(u8),
    Wildcard,
    /// A scalar or splat constant.
    AnyConstant,
    Int(i128),
    /// The encoding of a double, since the two zeros are different literals.
    Float(u64),
    Poison,
    Undef,
    /// The value of the `const` block in this slot.
    Computed(u8),
    /// `name @ pattern`.
    Both(TermId, TermId),
    Either(TermId, TermId),
    Apply {
        op: Op,
        operands: SmallVec<[TermId; 4]>,
        flags: FlagsExpr,
    },
}

/// A literal as bits of a type. An integer that fits neither signed nor unsigned has none.
#[inline]
pub(crate) fn literal_bits(literal: &TermKind, ty: Type) -> Option<u128> {
    match (literal, ty.kind()) {
        (_, TypeKind::Void | TypeKind::Compound) => None,
        (&TermKind::Float(value), TypeKind::Float(width)) => {
            Bits::float(width, f64::from_bits(value)).known()
        }
        (&TermKind::Int(value), _) => {
            let bits = Bits::new(ty.scalar_bits(), value as u128);
            bits.known().filter(|&low| low == value as u128 || bits.known_signed() == Some(value))
        }
        _ => None,
    }
}

/// Flags as a rule writes them: fixed ones, and those common to some captured sets.
///
/// In a pattern the fixed ones are required. `|` joins fixed flags with one intersection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagsExpr {
    pub(crate) fixed: Flags,
    /// One bit for each captured set.
    pub(crate) captures: u8,
    /// The flags that may come from the captured sets.
    pub(crate) filter: Flags,
}

impl FlagsExpr {
    /// No flag.
    pub const NONE: FlagsExpr = FlagsExpr { fixed: Flags::NONE, captures: 0, filter: Flags::NONE };

    pub(crate) fn captured(slot: u8) -> FlagsExpr {
        FlagsExpr { fixed: Flags::NONE, captures: 1 << slot, filter: Flags::ALL }
    }

    pub(crate) fn slots(self) -> impl Iterator<Item = usize> {
        (0..Arm::MAX_CAPTURES).filter(move |slot| self.captures >> slot & 1 == 1)
    }

    /// The flags of a result's `op`, which keeps only those that it can carry.
    #[inline]
    pub(crate) fn evaluate(self, op: Op, captured: &[Flags; Arm::MAX_CAPTURES]) -> Flags {
        let common = self.slots().fold(self.filter, |common, slot| common & captured[slot]);
        (self.fixed | common) & op.flags()
    }
}

impl From<Flags> for FlagsExpr {
    fn from(fixed: Flags) -> FlagsExpr {
        FlagsExpr { fixed, ..FlagsExpr::NONE }
    }
}

impl<T: Into<FlagsExpr>> BitOr<T> for FlagsExpr {
    type Output = FlagsExpr;

    fn bitor(self, other: T) -> FlagsExpr {
        let other = other.into();
        let (captures, filter) = (self.captures | other.captures, self.filter | other.filter);
        FlagsExpr { fixed: self.fixed | other.fixed, captures, filter }
    }
}

impl<T: Into<FlagsExpr>> BitAnd<T> for FlagsExpr {
    type Output = FlagsExpr;

    fn bitand(self, other: T) -> FlagsExpr {
        let other = other.into();
        let filter = (self.filter | self.fixed) & (other.filter | other.fixed);
        FlagsExpr {
            fixed: self.fixed & other.fixed,
            captures: self.captures | other.captures,
            filter,
        }
    }
}

/// What the attribute records of an arm without running it.
pub struct ArmSource {
    /// The arm as written.
    pub text: &'static str,
    /// Its line.
    pub line: u32,
    /// The name in each slot.
    pub names: &'static [&'static str],
    /// One bit for each slot that `guard` reads.
    pub read: u16,
    /// Tests the guard and computes the `const` blocks.
    pub guard: Option<fn(&mut Match<'_>) -> bool>,
}

/// A pattern, a guard and a result.
pub struct Arm {
    pub(crate) source: &'static ArmSource,
    pub(crate) terms: Box<[Term]>,
    pub(crate) pattern: TermId,
    pub(crate) result: TermId,
}

impl Arm {
    pub(crate) const MAX_NAMES: usize = 16;
    pub(crate) const MAX_CAPTURES: usize = 4;
    pub(crate) const MAX_TYPES: usize = 8;

    /// The arm as written, on one line.
    pub fn text(&self) -> &'static str {
        self.source.text
    }

    /// The line of its rule's file on which it starts.
    pub fn line(&self) -> u32 {
        self.source.line
    }

    pub(crate) fn term(&self, id: TermId) -> &Term {
        &self.terms[id.index()]
    }

    /// The terms that the result is made of, but for the names that it uses.
    pub(crate) fn result_terms(&self) -> &[Term] {
        &self.terms[(self.pattern.index() + 1).max(self.source.names.len())..]
    }

    /// Whether the result uses the name in a slot.
    pub(crate) fn result_uses(&self, slot: usize) -> bool {
        // The names are the first terms.
        let name = TermId(slot as u16);
        let uses = |term: &Term| matches!(&term.kind, TermKind::Apply { operands, .. } if operands.contains(&name));
        self.result == name || self.result_terms().iter().any(uses)
    }

    /// Whether the pattern requires a flag of some op.
    pub(crate) fn requires(&self, flag: Flags) -> bool {
        let asks = |term: &Term| matches!(term.kind, TermKind::Apply { flags, .. } if flags.fixed.contains(flag));
        self.terms[..=self.pattern.index()].iter().any(asks)
    }

    /// Every op that the result applies.
    pub(crate) fn result_ops(&self) -> impl Iterator<Item = Op> {
        ops(self.result_terms())
    }

    /// Every op that the pattern looks for.
    pub(crate) fn pattern_ops(&self) -> impl Iterator<Item = Op> {
        ops(&self.terms[..=self.pattern.index()])
    }
}

fn ops(terms: &[Term]) -> impl Iterator<Item = Op> {
    terms.iter().filter_map(|term| match term.kind {
        TermKind::Apply { op, .. } => Some(op),
        _ => None,
    })
}
