//! Symbolic values: the terms that [`Bits`] builds when an operand is unknown.
//!
//! Terms live in a per-thread arena, so that `Bits` stays `Copy` and meanings need no context.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::Bits;
use super::primitive::Primitive;

/// A term's place in this thread's arena. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TermId(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) primitive: Primitive,
    pub(crate) width: u32,
    pub(crate) args: SmallVec<[Bits; 3]>,
}

#[derive(Default)]
pub(crate) struct Arena {
    pub(crate) terms: Vec<Term>,
    /// Some code asked for the value of a symbolic term, so the terms do not tell all that it does.
    pub(crate) escaped: bool,
}

thread_local! {
    pub(crate) static ARENA: RefCell<Arena> = RefCell::default();
}

impl Term {
    #[cold]
    pub(crate) fn build(primitive: Primitive, width: u32, args: &[Bits]) -> Bits {
        ARENA.with_borrow_mut(|arena| {
            arena.terms.push(Term { primitive, width, args: args.into() });
            Bits::from_term(TermId(arena.terms.len() as u32 - 1), width)
        })
    }
}

#[cold]
pub(super) fn note_escape() {
    ARENA.with_borrow_mut(|arena| arena.escaped = true);
}
