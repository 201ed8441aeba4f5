//! Arms that add nothing: duplicates, and those that no node can reach.

use std::fmt;

use rustc_hash::FxHashMap;

use super::arm::Arm;
use super::predicate::owner;
use super::variant::{Test, Variant};
use super::{Rule, Stage};
use crate::pattern::{TermId, TermKind};

/// An arm that could be deleted. It prints as a warning, with the arm's position.
pub struct Flaw {
    at: Site,
    kind: Kind,
}

enum Kind {
    Duplicate(Site),
    Shadowed(Site),
    MatchesInstruction,
}

#[derive(Clone, Copy)]
struct Site {
    rule: &'static Rule,
    arm: &'static Arm,
}

impl Flaw {
    /// The flaws of some rules, in their order. Names and the order of commutative operands do
    /// not tell arms apart.
    pub fn among(rules: &'static [Rule]) -> Vec<Flaw> {
        let mut seen = FxHashMap::<String, Vec<Site>>::default();
        let mut flaws = Vec::new();
        for rule in rules {
            for (index, arm) in rule.arms().iter().enumerate() {
                let (at, variants) = (Site { rule, arm }, arm.variants());
                let keys: Vec<String> = variants.iter().map(|variant| at.key(variant)).collect();
                let covering =
                    |key| seen.get(key)?.iter().copied().find(|earlier| earlier.covers(at));
                let originals: Option<Vec<Site>> = keys.iter().map(covering).collect();
                let earlier = rule.arms()[..index].iter().filter(|_| rule.declaration.first);
                let kind = if rule.stage() == Stage::Combine
                    && arm.pattern_ops().any(|op| op.is_machine())
                {
                    Some(Kind::MatchesInstruction)
                } else if let Some(originals) = originals {
                    Some(Kind::Duplicate(originals[0]))
                } else {
                    let mut shadows = earlier.filter(|earlier| always_takes(earlier, &variants));
                    shadows.next().map(|arm| Kind::Shadowed(Site { rule, arm }))
                };
                flaws.extend(kind.map(|kind| Flaw { at, kind }));
                keys.into_iter().for_each(|key| seen.entry(key).or_default().push(at));
            }
        }
        flaws
    }
}

impl Site {
    /// What a variant matches and builds.
    fn key(self, variant: &Variant) -> String {
        let target = owner(self.rule.module()).map(|target| target.path);
        let Variant { tests, typed, captures, .. } = variant;
        let terms = self.arm.result_terms().iter().map(|term| match &term.kind {
            TermKind::Apply { op, operands, flags } => {
                let operands: Vec<String> =
                    operands.iter().map(|&id| self.operand(variant, id)).collect();
                format!("{op}{operands:?}{flags:?}{:?}{:?}", term.ty, term.flags_if)
            }
            other => format!("{other:?}"),
        });
        let (terms, result) = (terms.collect::<String>(), self.operand(variant, self.arm.result));
        format!("{:?}", (self.rule.stage(), target, tests, typed, captures, terms, result))
    }

    fn operand(self, variant: &Variant, id: TermId) -> String {
        match self.arm.term(id).kind {
            TermKind::Variable(slot) => format!("{:?}", variant.sources[usize::from(slot)]),
            _ => (self.arm.terms.len() - id.index()).to_string(),
        }
    }

    /// Given that they match and build the same, whether this fires wherever `later` does.
    fn covers(self, later: Site) -> bool {
        let needs: Vec<String> = later.rule.predicates().iter().map(ToString::to_string).collect();
        let may_be_skipped = self.rule.declaration.first && !std::ptr::eq(self.rule, later.rule);
        !may_be_skipped
            && (self.arm.source.guard.is_none() || self.arm.text() == later.arm.text())
            && self.rule.predicates().iter().all(|it| needs.contains(&it.to_string()))
    }
}

/// Whether an arm fires on all that some variants match. A chip may lack an instruction that it uses.
fn always_takes(arm: &Arm, variants: &[Variant]) -> bool {
    let is_certain = |op: crate::op::Op| !op.is_machine() && op.resizing().is_none();
    let own = arm.variants();
    let is_taken = |variant: &Variant| {
        let passes = |test: &Test| variant.tests.contains(test);
        own.iter().any(|it| {
            it.tests.iter().all(passes) && it.typed.iter().all(|ty| variant.typed.contains(ty))
        })
    };
    arm.source.guard.is_none() && arm.result_ops().all(is_certain) && variants.iter().all(is_taken)
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.rule.file(), self.arm.line())
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: an arm of `{}` ", self.at, self.at.rule.name())?;
        match self.kind {
            Kind::Duplicate(of) => write!(f, "duplicates one of `{}` at {of}", of.rule.name()),
            Kind::Shadowed(by) => write!(f, "is unreachable: the arm at {by} always fires first"),
            Kind::MatchesInstruction => {
                write!(f, "is unreachable: combines do not see machine ops")
            }
        }
    }
}

impl fmt::Debug for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
