//! `eggfold check`: does each function of one file refine its namesake in another?

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::sync::Arc;

use eggfold_amdgpu::Amdgcn;
use eggfold_engine::ir::Module;
use eggfold_engine::validate::{Validator, Verdict};

use super::failure::{Failure, Status};
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;

/// Checks that each function of AFTER refines BEFORE's, or prints a counterexample
#[derive(clap::Args)]
pub(super) struct Check {
    /// The IR before the translation, or `-` for standard input
    before: PathBuf,
    /// The IR after it, or `-` for standard input
    after: PathBuf,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Method {
    /// Test every function, and do not use z3
    #[arg(long)]
    no_solver: bool,
    /// The most steps that z3 may take on one query
    #[arg(long, value_name = "STEPS", default_value_t = Validator::DEFAULT_EFFORT)]
    effort: u32,
}

impl Default for Method {
    fn default() -> Method {
        Method { no_solver: false, effort: Validator::DEFAULT_EFFORT }
    }
}

/// The verdict on each function.
pub(super) struct Verdicts(Vec<(Arc<str>, Verdict)>);

impl Check {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other).reading([&self.before, &self.after])
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let (before, after) = (Input::read(&self.before)?, Input::read(&self.after)?);
        let verdicts = self.method.check(before.module()?, after.module()?)?;
        self.output.write(&verdicts.text())?;
        verdicts.outcome()
    }
}

impl Method {
    pub(super) fn check(&self, before: &Module, after: &Module) -> Result<Verdicts, Failure> {
        let tester = Validator::new().target(&Amdgcn);
        let prover = (!self.no_solver).then(|| tester.with_solver(self.effort));
        if let Some(None) = prover {
            writeln!(
                std::io::stderr(),
                "note: z3 is not on the PATH, so functions are tested and not proved"
            )
            .ok();
        }
        prover
            .flatten()
            .unwrap_or(tester)
            .check(before, after)
            .map(Verdicts)
            .map_err(Failure::bad_input)
    }
}

impl Verdicts {
    fn count(&self, is_wanted: fn(&Verdict) -> bool) -> usize {
        self.0.iter().filter(|(_, verdict)| is_wanted(verdict)).count()
    }

    /// A line for each function that changed, and the totals.
    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        for (name, verdict) in self.0.iter().filter(|it| it.1 != Verdict::Identical) {
            _ = writeln!(text, "@{}: {verdict}", name.escape_debug());
        }
        _ = writeln!(
            text,
            "{} identical, {} proved, {} tested, {} refuted, {} undecided",
            self.count(|it| *it == Verdict::Identical),
            self.count(|it| *it == Verdict::Proved),
            self.count(|it| matches!(it, Verdict::Tested { .. })),
            self.count(|it| matches!(it, Verdict::Refuted(_))),
            self.count(|it| matches!(it, Verdict::Undecided(_))),
        );
        text
    }

    pub(super) fn outcome(&self) -> Result<(), Failure> {
        let refuted = self.count(|it| matches!(it, Verdict::Refuted(_)));
        let undecided = self.count(|it| matches!(it, Verdict::Undecided(_)));
        let total = self.0.len();
        match (refuted, undecided) {
            (0, 0) => Ok(()),
            (0, _) => {
                Err(Failure::new(Status::Undecided, format!("undecided: {undecided} of {total}")))
            }
            _ => Err(Failure::new(Status::Finding, format!("refuted: {refuted} of {total}"))),
        }
    }
}
