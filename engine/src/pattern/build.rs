//! Records the terms of an arm while its rule's function runs.
//!
//! The function runs once. Each op that it calls takes the terms of its operands, adds one term to
//! a list that the thread keeps, and gives that term.

use std::cell::RefCell;

use super::types::{AnyType, Float, FloatCondition, I1, Int, IntCondition};
use super::{FlagsExpr, Term, TermId, TermKind};
use crate::op::{Condition, Op, TypeExpr};

thread_local! {
    static TERMS: RefCell<Vec<Term>> = const { RefCell::new(Vec::new()) };
}

#[inline(never)]
fn push(kind: TermKind, ty: TypeExpr) -> TermId {
    TERMS.with_borrow_mut(|terms| {
        terms.push(Term { kind, ty, flags_if: Vec::new() });
        TermId(terms.len() as u16 - 1)
    })
}

fn term<T: AnyType>(kind: TermKind) -> T {
    T::from_term(push(kind, T::TYPE))
}

/// Gives the terms that were added since the last call, which are those of one arm.
pub(crate) fn take_terms() -> Box<[Term]> {
    TERMS.with_borrow_mut(|terms| terms.drain(..).collect())
}

/// Applies an op.
#[inline(never)]
pub fn apply(op: Op, operands: &[TermId], ty: TypeExpr) -> TermId {
    let op = op.original();
    push(TermKind::Apply { op, operands: operands.into(), flags: FlagsExpr::NONE }, ty)
}

/// `[0, 1, Poison]`.
#[inline(never)]
pub fn vector<T: AnyType>(lanes: &[T]) -> T {
    let kinds =
        |terms: &Vec<Term>| lanes.iter().map(|it| terms[it.term().index()].kind.clone()).collect();
    term(TermKind::Vector(TERMS.with_borrow(kinds)))
}

/// A bound name.
#[inline(never)]
pub fn variable<T: AnyType>(slot: u8) -> T {
    term(TermKind::Variable(slot))
}

/// `_`.
pub fn wildcard<T: AnyType>() -> T {
    term(TermKind::Wildcard)
}

/// `Const`.
#[inline(never)]
pub fn any_constant<T: AnyType>() -> T {
    term(TermKind::AnyConstant)
}

/// A `const` block.
#[inline(never)]
pub fn computed<T: AnyType>(slot: u8) -> T {
    term(TermKind::Computed(slot))
}

/// `name @ T`.
pub fn typed<T: AnyType>(name: T) -> T {
    name
}

/// `name @ pattern`.
#[inline(never)]
pub fn bind<T: AnyType>(name: T, pattern: T) -> T {
    term(TermKind::Both(name.term(), pattern.term()))
}

/// A pattern that matches what either of two does: `a | b`, for use in a fragment. In a result it is `a`.
pub fn either<T: AnyType>(a: T, b: T) -> T {
    term(TermKind::Either(a.term(), b.term()))
}

/// `name @ ..` in a list of flags.
pub fn captured(slot: u8) -> FlagsExpr {
    FlagsExpr::captured(slot)
}

/// Gives flags to the op that was just applied.
#[inline(never)]
pub fn with_flags<T: AnyType>(applied: T, given: FlagsExpr) -> T {
    TERMS.with_borrow_mut(|terms| {
        if let TermKind::Apply { flags, .. } = &mut terms[applied.term().index()].kind {
            *flags = given;
        }
    });
    applied
}

/// `if condition { flags }` in a list of flags. The condition is the `const` block in a slot.
#[inline(never)]
pub fn with_flags_if<T: AnyType>(applied: T, slot: u8, given: FlagsExpr) -> T {
    TERMS.with_borrow_mut(|terms| terms[applied.term().index()].flags_if.push((slot, given)));
    applied
}

/// A Rust value as a constant operand. Rules wrap literals in this themselves; call it for a
/// value that a fragment works out, such as a loop's index.
#[inline(never)]
pub fn literal<T>(value: impl Literal<T>) -> T {
    value.into_operand()
}

/// A Rust value that can stand where a `T` is expected.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a constant of type `{T}`",
    note = "integer operands take `1`, float operands `1.0`, and comparisons a predicate of their kind"
)]
pub trait Literal<T> {
    #[doc(hidden)]
    fn into_operand(self) -> T;
}

macro_rules! integer_literals {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Int> Literal<T> for $integer {
            fn into_operand(self) -> T {
                term(TermKind::Int(self as i128))
            }
        }
    )*};
}
integer_literals!(i32 u32 i64 u64 i128 u128);

/// Lets a fragment take a plain count.
impl Literal<u32> for i128 {
    fn into_operand(self) -> u32 {
        self as u32
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float> Literal<T> for f64 {
    fn into_operand(self) -> T {
        term(TermKind::Float(self.to_bits()))
    }
}

impl Literal<I1> for bool {
    fn into_operand(self) -> I1 {
        term(TermKind::Int(self.into()))
    }
}

impl<const FLOAT: bool> Literal<IntCondition> for Condition<true, FLOAT> {
    fn into_operand(self) -> IntCondition {
        term(TermKind::Int(self.0.into()))
    }
}

impl<const INT: bool> Literal<FloatCondition> for Condition<INT, true> {
    fn into_operand(self) -> FloatCondition {
        term(TermKind::Int(self.0.into()))
    }
}

/// The constant `poison`, of any type.
#[derive(Clone, Copy, Debug)]
pub struct Poison;

impl<T: AnyType> Literal<T> for Poison {
    fn into_operand(self) -> T {
        term(TermKind::Poison)
    }
}

/// The constant `undef`, of any type.
#[derive(Clone, Copy, Debug)]
pub struct Undef;

impl<T: AnyType> Literal<T> for Undef {
    fn into_operand(self) -> T {
        term(TermKind::Undef)
    }
}
