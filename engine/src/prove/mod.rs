//! Checks rules: with z3 where that is on the `PATH`, and else by running them.
//!
//! ```standalone_crate
//! use eggfold_engine::prelude::*;
//! use eggfold_engine::prove::{Status, Verifier};
//!
//! /// Wrong: `select` hides the poison of an arm that it does not choose.
//! #[combine]
//! fn choice_as_and(root: I1) -> I1 {
//!     match root {
//!         select(c, x, false) => and(c, x),
//!     }
//! }
//!
//! let report = Verifier::new().verify("choice_as_and")?;
//! assert_eq!(report.verdicts[0].status, Status::Refuted);
//! # Ok::<(), eggfold_engine::rule::RuleSetError>(())
//! ```

mod abstraction;
mod apply;
mod assume;
mod check;
mod circuits;
mod counterexample;
pub(crate) mod decide;
mod diagram;
mod form;
mod inputs;
mod instance;
mod meaning;
mod methods;
mod mutation;
#[doc(hidden)]
pub mod promises;
mod real;
mod shapes;
mod side;
pub(crate) mod smt;
pub(crate) mod solver;
mod symbolic;
mod tester;
mod typings;
mod verdict;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use wildmatch::WildMatch;

use crate::ir::Type;
use crate::op::{Op, Scalar};
use crate::rule::set::matches;
use crate::rule::{Rule, RuleSetError};
use crate::semantics::{Bits, FloatMode};
use check::{Check, Subject};
pub use counterexample::Counterexample;
use solver::Solver;
pub use verdict::{Report, Status, Verdict};

/// Says what a target's ops do where their operands' bits do not: memory, other lanes, and so on.
pub trait TargetModel {
    /// The op's result, or `None` to leave the op to its meaning. Build both the result and the next
    /// digest of the effects with [`Bits::unknown`].
    fn result(of: Application<'_>) -> Option<Bits>;
}

/// One op of an arm, with its operands.
#[derive(Debug)]
#[non_exhaustive]
pub struct Application<'a> {
    /// The op.
    pub op: Op,
    /// Its operands, which may be symbolic.
    pub operands: &'a [Scalar],
    /// The type of its result.
    pub ty: Type,
    /// The floating-point mode.
    pub mode: FloatMode,
    /// A digest of the side effects so far. The two sides of an arm must end with the same one.
    pub effects: &'a mut Bits,
}

/// A [`TargetModel`] as a function, which takes the fields of an [`Application`] in order.
pub type Model = fn(Op, &[Scalar], Type, FloatMode, &mut Bits) -> Option<Bits>;

/// Checks the rules that match a glob, and panics unless they are sound. Call it from a `#[test]`.
#[track_caller]
pub fn assert_sound(glob: &str) {
    match Verifier::new().verify(glob) {
        Ok(report) => report.assert_sound(),
        Err(error) => panic!("{error}"),
    }
}

/// How rules are checked.
#[derive(Clone, Debug)]
pub struct Verifier {
    solver: Option<OsString>,
    effort: u32,
    samples: usize,
    model: Option<Model>,
}

impl Default for Verifier {
    fn default() -> Verifier {
        Verifier::new()
    }
}

impl Verifier {
    /// The solver's default effort on one query, in its own counted steps.
    pub const DEFAULT_EFFORT: u32 = 5_000_000;

    /// Uses `z3` if it is on the `PATH`.
    pub fn new() -> Verifier {
        Verifier {
            solver: Some("z3".into()),
            effort: Verifier::DEFAULT_EFFORT,
            samples: 2000,
            model: None,
        }
    }

    /// Uses the built-in checker alone.
    pub fn without_solver(self) -> Verifier {
        Verifier { solver: None, ..self }
    }

    /// Limits the solver's steps on one query.
    pub fn effort(self, effort: u32) -> Verifier {
        // To z3, zero means no limit.
        Verifier { effort: effort.max(1), ..self }
    }

    /// Sets how many edge and random inputs an arm gets where it is not proved. With none, the
    /// solver is the first to look at it.
    pub fn samples(self, samples: u32) -> Verifier {
        Verifier { samples: samples as usize, ..self }
    }

    /// Gives meaning to a target's ops that have none of their own.
    pub fn target<T: TargetModel>(self, _target: &T) -> Verifier {
        self.model(|op, operands, ty, mode, effects| {
            T::result(Application { op, operands, ty, mode, effects })
        })
    }

    /// [`Verifier::target`], with the model as a function.
    pub fn model(self, model: Model) -> Verifier {
        Verifier { model: Some(model), ..self }
    }

    /// Checks, in parallel, every arm of the rules that match a glob of a
    /// [`RuleFilter`](crate::rule::RuleFilter).
    pub fn verify(&self, glob: &str) -> Result<Report, RuleSetError> {
        self.verify_with_progress(glob, |_, _| {})
    }

    /// As [`Verifier::verify`]. After each arm, `progress` is told how many are done and the total.
    pub fn verify_with_progress(
        &self,
        glob: &str,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Report, RuleSetError> {
        Ok(self.verify_arms(&arms(glob)?, progress))
    }

    /// For tests: checks these arms, each given by its rule and its index.
    #[doc(hidden)]
    pub fn verify_arms(
        &self,
        arms: &[(&'static Rule, usize)],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Report {
        let solver = self.find_solver();
        let check = Check { solver: solver.as_ref(), model: self.model, samples: self.samples };
        let done = AtomicUsize::new(0);
        let verdicts = arms.par_iter().with_max_len(1).map(|&(rule, index)| {
            // A guard or a meaning is its author's code, and meets types here that it may not expect.
            let subject = Subject { rule, arm: &rule.arms()[index], dropped: None };
            let verdict = catch_unwind(AssertUnwindSafe(|| check.arm(subject, index)));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, arms.len());
            let panicked = || Some("its guard or a meaning panicked".into());
            verdict.unwrap_or_else(|_| Verdict::unknown(rule, index, panicked()))
        });
        Report { verdicts: verdicts.collect(), used_solver: solver.is_some() }
    }

    fn find_solver(&self) -> Option<Solver> {
        self.solver.clone().and_then(|program| Solver::find(program, self.effort))
    }
}

/// Checks rules that are not declared, one at a time, and with less patience than a [`Verifier`].
pub(crate) struct Prover {
    solver: Solver,
    model: Option<Model>,
}

impl Prover {
    /// There is none without z3.
    pub(crate) fn find(model: Option<Model>) -> Option<Prover> {
        let solver = Verifier::new().effort(Verifier::DEFAULT_EFFORT / 4).find_solver()?;
        Some(Prover { solver, model })
    }

    /// Whether the one arm of a rule is [`Status::Proved`].
    pub(crate) fn proves(&self, rule: &'static Rule) -> bool {
        let check = Check { solver: Some(&self.solver), model: self.model, samples: 500 };
        let subject = Subject { rule, arm: &rule.arms()[0], dropped: None };
        let verdict = catch_unwind(AssertUnwindSafe(|| check.arm(subject, 0)));
        verdict.is_ok_and(|it| it.status == Status::Proved)
    }
}

/// Each arm of the rules that match a glob, by its rule and its index.
fn arms(glob: &str) -> Result<Vec<(&'static Rule, usize)>, RuleSetError> {
    let pattern = WildMatch::new(glob);
    let rules = Rule::all().iter().filter(|rule| matches(&pattern, rule));
    let arms: Vec<_> =
        rules.flat_map(|rule| (0..rule.arms().len()).map(move |it| (rule, it))).collect();
    if arms.is_empty() { Err(RuleSetError::NoSuchRule(glob.into())) } else { Ok(arms) }
}
