//! Tests the prover itself, on arms that are damaged on purpose.
//!
//! It takes an arm and makes mutants of it, each with one small change. Each mutant is run on known
//! values, with a seed of its own. Where that finds a counterexample, the prover must not accept the
//! mutant, and neither the solver nor diagrams alone may prove the instance that failed.

use std::fmt;
use std::iter::Sum;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

use super::check::{Check, Subject};
use super::decide::Decision;
use super::form::Form;
use super::instance::Instance;
use super::tester::{Refutation, Tester};
use super::{Status, Verifier};
use crate::ir::Type;
use crate::op::sample::Random;
use crate::op::{Commute, Flags, TypeClass, TypeExpr, conditions};
use crate::pattern::{Term, TermKind};
use crate::rule::{Accuracy, Arm, Rule, RuleSetError};

/// What became of some mutants.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mutants {
    /// How many were made.
    pub made: usize,
    /// For how many of those testing found a counterexample.
    pub wrong: usize,
    /// How many of those the solver refuted alone, at the types of that counterexample.
    pub refuted_by_solver: usize,
    /// A description of each wrong one that was accepted. There must be none.
    pub accepted: Vec<String>,
}

struct Mutant {
    change: String,
    arm: Arm,
    dropped: Option<usize>,
}

impl Verifier {
    /// Checks the mutants of the rules that match a glob: one in `odds` of them, chosen by `seed`.
    #[doc(hidden)]
    pub fn mutate(&self, glob: &str, odds: u32, seed: u64) -> Result<Mutants, RuleSetError> {
        let (arms, solver) = (super::arms(glob)?, self.find_solver());
        let check = Check { solver: solver.as_ref(), model: self.model, samples: self.samples };
        let each = arms.par_iter().enumerate().with_max_len(1).map(|(number, &(rule, index))| {
            let mut random = Random::new(seed << 32 | number as u64);
            let mutants = check.mutants(rule, index).into_iter().filter(|_| random.one_in(odds));
            // A guard may panic where a dropped conjunct kept it safe. Then the arm does not fire.
            let judge = |mutant| {
                catch_unwind(AssertUnwindSafe(|| check.judge_mutant(rule, index, &mutant, seed)))
            };
            mutants
                .map(judge)
                .map(|it| it.unwrap_or(Mutants { made: 1, ..Mutants::default() }))
                .sum()
        });
        Ok(each.sum())
    }
}

impl Check<'_> {
    fn mutants(&self, rule: &'static Rule, index: usize) -> Vec<Mutant> {
        let arm = &rule.arms()[index];
        let with = |change: String, terms: Box<[Term]>, dropped| Mutant {
            change,
            arm: Arm::new(arm.source, terms, arm.pattern, arm.result),
            dropped,
        };
        let mut mutants = Vec::new();
        for (at, term) in arm.terms.iter().enumerate() {
            let side = if at <= arm.pattern.index() { "pattern" } else { "result" };
            for (change, kind) in changes(arm, term, at <= arm.pattern.index()) {
                let mut terms = arm.terms.clone();
                terms[at].kind = kind;
                mutants.push(with(format!("{change} in the {side}"), terms, None));
            }
        }
        // Running the guard counts its conjuncts.
        let forms = Form::all(arm);
        self.instances(Subject { rule, arm, dropped: None }, &forms);
        let conjuncts = forms.iter().map(|form| form.conjuncts.get()).max().unwrap_or(0);
        let dropping =
            |at: usize| with(format!("no conjunct {}", at + 1), arm.terms.clone(), Some(at));
        mutants.extend((0..conjuncts).map(dropping));
        mutants
    }

    fn judge_mutant(
        &self,
        rule: &'static Rule,
        index: usize,
        mutant: &Mutant,
        seed: u64,
    ) -> Mutants {
        let subject = Subject { rule, arm: &mutant.arm, dropped: mutant.dropped };
        let forms = Form::all(subject.arm);
        let Err(refutation) = self.test(subject, &forms, seed + 1) else {
            return Mutants { made: 1, ..Mutants::default() };
        };
        let (instance, counterexample) = *refutation;
        let decision = self
            .solver
            .filter(|_| rule.accuracy() == Accuracy::Exact)
            .and_then(|solver| Some(instance.symbolic()?.claim.decide(&solver.hurried(), true)));
        let by_diagrams = self.solver.filter(|_| decision.is_some()).and_then(|solver| {
            instance.symbolic()?.claim.decide_by_diagrams(&mut solver.hurried().halves(1))
        });
        let status = self.arm(subject, index).status;
        let fault = match (&decision, status) {
            (Some(Decision::Holds), _) => Some("the solver proved it".into()),
            _ if matches!(by_diagrams, Some(Decision::Holds)) => Some("diagrams proved it".into()),
            (_, Status::Refuted | Status::Unknown) => None,
            (_, status) => Some(format!("it is called {status}")),
        };
        let describe = |fault: String| {
            format!(
                "{}: {}\n  with {}: {fault}\n{counterexample}",
                rule.name(),
                subject.arm.text(),
                mutant.change
            )
        };
        Mutants {
            made: 1,
            wrong: 1,
            refuted_by_solver: matches!(decision, Some(Decision::Fails(_))).into(),
            accepted: fault.map(describe).into_iter().collect(),
        }
    }

    /// Runs a subject on known values only.
    fn test<'a>(
        &self,
        subject: Subject<'a>,
        forms: &'a [Form],
        seed: u64,
    ) -> Result<(), Refutation<'a>> {
        let (both_ways, dictionary) = self.instances(subject, forms);
        let forwards: Vec<Instance<'a>> = both_ways.into_iter().map(|it| it.0).collect();
        let mut tester = Tester::new(subject.rule.accuracy(), dictionary, seed);
        tester.sample(&forwards, self.samples / 16)?;
        tester.sample(&forwards, self.samples)?;
        self.sweep(&mut tester, subject, forms).map(drop)
    }
}

/// The ways to damage one term, each with a description.
fn changes(arm: &Arm, term: &Term, is_in_pattern: bool) -> Vec<(String, TermKind)> {
    match (&term.kind, term.ty) {
        (
            &TermKind::Int(code),
            TypeExpr::Exact(ty @ (Type::INT_CONDITION | Type::FLOAT_CONDITION)),
        ) => {
            let next =
                conditions(ty).chain(conditions(ty)).skip_while(|it| it.0 as i128 != code).nth(1);
            Vec::from_iter(
                next.map(|(code, name)| {
                    (format!("the predicate {name}"), TermKind::Int(code as i128))
                }),
            )
        }
        (&TermKind::Int(value), _) => {
            vec![(format!("{} for {value}", value ^ 1), TermKind::Int(value ^ 1))]
        }
        (&TermKind::Float(bits), _) => {
            let value = f64::from_bits(bits);
            vec![(format!("{:?} for {value:?}", -value), TermKind::Float((-value).to_bits()))]
        }
        (TermKind::Computed(slot), ty) if ty.class() == TypeClass::Int => {
            vec![(format!("1 for const block {}", slot + 1), TermKind::Int(1))]
        }
        (TermKind::Apply { op, operands, flags }, _) => {
            let mut found = Vec::new();
            let is_same_kind = |at: &usize| {
                arm.term(operands[*at]).ty == arm.term(operands[at - 1]).ty
                    && op.signature()[*at] == op.signature()[at - 1]
                    && op.is_immediate(*at) == op.is_immediate(at - 1)
                    && operands[*at] != operands[at - 1]
                    && (*at, op.commute()) != (1, Commute::Operands)
            };
            for at in (1..operands.len()).filter(is_same_kind) {
                let mut operands = operands.clone();
                operands.swap(at - 1, at);
                let swapped = TermKind::Apply { op: *op, operands, flags: *flags };
                found.push((format!("operands {at} and {} of {op} swapped", at + 1), swapped));
            }
            // A flag that only allows other rounding does no harm in a result.
            let harmful = op.flags().without(flags.fixed | Flags::INEXACT);
            let (verb, open) = if is_in_pattern { ("no", flags.fixed) } else { ("added", harmful) };
            for &(flag, name) in Flags::KEYWORDS.iter().filter(|it| open.contains(it.0)) {
                let mut flags = *flags;
                flags.fixed =
                    if is_in_pattern { flags.fixed.without(flag) } else { flags.fixed | flag };
                let flagged = TermKind::Apply { op: *op, operands: operands.clone(), flags };
                found.push((format!("{verb} {name} on {op}"), flagged));
            }
            found
        }
        _ => Vec::new(),
    }
}

impl Sum for Mutants {
    fn sum<I: Iterator<Item = Mutants>>(each: I) -> Mutants {
        each.fold(Mutants::default(), |all, it| Mutants {
            made: all.made + it.made,
            wrong: all.wrong + it.wrong,
            refuted_by_solver: all.refuted_by_solver + it.refuted_by_solver,
            accepted: [all.accepted, it.accepted].concat(),
        })
    }
}

impl fmt::Display for Mutants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mutants { made, wrong, refuted_by_solver, accepted } = self;
        accepted.iter().try_for_each(|it| writeln!(f, "{it}"))?;
        write!(
            f,
            "{made} mutants, {wrong} found wrong by testing, {refuted_by_solver} of those refuted by the solver alone, {} accepted",
            accepted.len()
        )
    }
}
