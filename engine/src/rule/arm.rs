//! One arm of a rule, as data. The matcher, the prover and the listing all read this form.

use std::panic::RefUnwindSafe;
use std::sync::OnceLock;

use super::domain::Domain;
use super::guard::Match;
use super::recipe::Recipe;
use crate::op::{Flags, Op};
use crate::pattern::build::take_terms;
use crate::pattern::types::AnyType;
use crate::pattern::{FlagsExpr, Term, TermId, TermKind};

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

/// The guard of an arm that was made at run time.
pub(crate) type MadeGuard = Box<dyn Fn(&mut Match<'_>) -> bool + Send + Sync + RefUnwindSafe>;

/// A pattern, a guard and a result.
pub struct Arm {
    pub(crate) source: &'static ArmSource,
    pub(crate) terms: Box<[Term]>,
    pub(crate) pattern: TermId,
    pub(crate) result: TermId,
    domain: OnceLock<Domain>,
    recipe: OnceLock<Recipe>,
    made_guard: Option<&'static MadeGuard>,
}

impl Arm {
    pub(crate) const MAX_NAMES: usize = 16;
    pub(crate) const MAX_CAPTURES: usize = FlagsExpr::MAX_CAPTURES;
    pub(crate) const MAX_TYPES: usize = 8;

    pub(crate) fn new(
        source: &'static ArmSource,
        terms: Box<[Term]>,
        pattern: TermId,
        result: TermId,
    ) -> Arm {
        let (domain, recipe) = (OnceLock::new(), OnceLock::new());
        Arm { source, terms, pattern, result, domain, recipe, made_guard: None }
    }

    /// An arm that no attribute declares, with so many names. It is never freed.
    pub(crate) fn made(
        names: usize,
        terms: Box<[Term]>,
        [pattern, result]: [TermId; 2],
        guard: MadeGuard,
    ) -> Arm {
        let names = &["_"; Arm::MAX_NAMES][..names];
        let ask = |found: &mut Match<'_>| {
            found.subject.arm().and_then(|arm| arm.made_guard).is_some_and(|guard| guard(found))
        };
        let source = ArmSource { text: "", line: 0, names, read: u16::MAX, guard: Some(ask) };
        let arm = Arm::new(Box::leak(Box::new(source)), terms, pattern, result);
        Arm { made_guard: Some(Box::leak(Box::new(guard))), ..arm }
    }

    #[inline]
    pub(crate) fn domain(&self) -> Domain {
        *self.domain.get_or_init(|| Domain::of(self))
    }

    #[inline]
    pub(crate) fn recipe(&self) -> &Recipe {
        self.recipe.get_or_init(|| Recipe::of(self))
    }

    /// The arm as written, on one line.
    pub fn text(&self) -> &'static str {
        self.source.text
    }

    /// The line of its rule's file on which it starts.
    pub fn line(&self) -> u32 {
        self.source.line
    }

    #[inline]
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

    /// The flags that a matched op may have, and that the pattern neither requires nor captures. An
    /// equality holds only one way where an op has one of them, because the result drops it.
    pub fn unnamed_flags(&self) -> Flags {
        let unnamed = |term: &Term| match term.kind {
            TermKind::Apply { op, flags, .. } if flags.slots().next().is_none() => {
                op.flags().without(flags.fixed)
            }
            _ => Flags::NONE,
        };
        self.terms[..=self.pattern.index()].iter().map(unnamed).fold(Flags::NONE, Flags::union)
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

/// The arms of one rule, as its function hands them over.
#[derive(Default)]
pub struct Arms(pub(crate) Vec<Arm>);

impl Arms {
    /// Ends an arm.
    pub fn push<T: AnyType>(&mut self, source: &'static ArmSource, pattern: T, result: T) {
        self.finish(source, pattern.term(), result.term());
    }

    #[inline(never)]
    fn finish(&mut self, source: &'static ArmSource, pattern: TermId, result: TermId) {
        let terms = take_terms();
        self.0.push(Arm::new(source, terms, pattern, result));
    }
}
