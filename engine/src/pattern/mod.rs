//! The terms that the patterns and results of rules are made of.
//!
//! `#[op]` turns each op into a Rust function that takes terms and gives a term, so this layer lies
//! below the ops themselves. The `rule` layer groups the terms into arms.

pub(crate) mod build;
pub(crate) mod probe;
pub(crate) mod types;

use std::ops::{BitAnd, BitOr};

use smallvec::SmallVec;

use crate::op::{Flags, Op, TypeExpr};
use crate::semantics::Bits;
use crate::types::{Type, TypeKind};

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
    /// The further flags of a result's op, each with the slot of the condition that it has them under.
    pub(crate) flags_if: Vec<(u8, FlagsExpr)>,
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
    /// A vector of literals and `Poison`.
    Vector(Box<[TermKind]>),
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
    /// The most sets of flags that one pattern may capture.
    pub(crate) const MAX_CAPTURES: usize = 4;

    /// No flag.
    pub const NONE: FlagsExpr = FlagsExpr { fixed: Flags::NONE, captures: 0, filter: Flags::NONE };

    pub(crate) fn captured(slot: u8) -> FlagsExpr {
        FlagsExpr { fixed: Flags::NONE, captures: 1 << slot, filter: Flags::ALL }
    }

    pub(crate) fn slots(self) -> impl Iterator<Item = usize> {
        (0..FlagsExpr::MAX_CAPTURES).filter(move |slot| self.captures >> slot & 1 == 1)
    }

    /// The flags of a result's `op`, which keeps only those that it can carry.
    #[inline]
    pub(crate) fn evaluate(self, op: Op, captured: &[Flags; FlagsExpr::MAX_CAPTURES]) -> Flags {
        let common = match self.captures {
            0 => self.filter,
            _ => self.slots().fold(self.filter, |common, slot| common & captured[slot]),
        };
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
