//! `eggfold verify`: proves or tests rules.

use std::io::{IsTerminal, Write};

use eggfold_engine::prove::{Report, Status, Verdict, Verifier};
use serde::Serialize;

use super::files::{Content, Files};
use super::output::Output;
use super::rules::Format;
use super::{Failure, failure};

/// Proves rules with z3, or tests them without it
#[derive(clap::Args)]
pub(super) struct Verify {
    /// The rules to check, such as 'fused_*' or 'select::*' [default: all]
    glob: Option<String>,
    /// How to write the verdicts
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// List the proved arms too, as is done when a glob is given
    #[arg(short, long)]
    verbose: bool,
    /// Use the built-in checker alone
    #[arg(long)]
    no_solver: bool,
    /// The most steps that z3 may take on one query
    #[arg(long, value_name = "STEPS", default_value_t = Verifier::DEFAULT_EFFORT)]
    effort: u32,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Row<'a> {
    rule: &'static str,
    arm: usize,
    status: String,
    text: &'static str,
    position: String,
    proved_types: &'a [String],
    tested_types: &'a [String],
    reason: Option<&'a str>,
    counterexample: Option<String>,
    could_be_equal: bool,
}

impl Verify {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other)
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let verifier = Verifier::new().target(&eggfold_amdgpu::Amdgcn).effort(self.effort);
        let verifier = if self.no_solver { verifier.without_solver() } else { verifier };
        let report =
            verifier.verify_with_progress(self.glob.as_deref().unwrap_or("*"), show_progress);
        let report = report.map_err(Failure::bad_input)?;
        if !report.used_solver && !self.no_solver {
            writeln!(
                std::io::stderr(),
                "note: z3 is not on the PATH, so arms are tested and not proved"
            )
            .ok();
        }
        self.output.write(&match self.format {
            Format::Text => self.text(&report),
            Format::Json => {
                let rows: Vec<Row> = report.verdicts.iter().map(Row::new).collect();
                serde_json::to_string_pretty(&rows).expect("rows are plain data") + "\n"
            }
        })?;
        let failures = [
            (Status::Refuted, failure::Status::Finding),
            (Status::Unknown, failure::Status::Undecided),
        ];
        match failures.into_iter().find(|&(status, _)| report.count(status) > 0) {
            Some((status, exit)) => {
                let (count, total) = (report.count(status), report.verdicts.len());
                Err(Failure::new(exit, format!("{status}: {count} of {total}")))
            }
            None => Ok(()),
        }
    }

    /// The worst come last, next to the totals.
    fn text(&self, report: &Report) -> String {
        let plain = if report.used_solver { Status::Proved } else { Status::Tested };
        let is_shown = |it: &&Verdict| self.verbose || self.glob.is_some() || it.status != plain;
        let mut shown: Vec<&Verdict> = report.verdicts.iter().filter(is_shown).collect();
        shown.sort_by_key(|verdict| verdict.status);
        shown.iter().map(ToString::to_string).chain([format!("{report}\n")]).collect()
    }
}

/// One line that is rewritten on a terminal, and a line now and then in a log.
fn show_progress(done: usize, total: usize) {
    const LOG_EVERY: usize = 200;
    let mut stderr = std::io::stderr().lock();
    let written = match stderr.is_terminal() {
        true if done == total => write!(stderr, "\r\x1b[K"),
        true => write!(stderr, "\rchecked {done} of {total} arms"),
        false if done.is_multiple_of(LOG_EVERY) => {
            writeln!(stderr, "checked {done} of {total} arms")
        }
        false => Ok(()),
    };
    written.ok();
}

impl Row<'_> {
    fn new(verdict: &Verdict) -> Row<'_> {
        Row {
            rule: verdict.rule.name(),
            arm: verdict.index,
            status: verdict.status.to_string(),
            text: verdict.arm().text(),
            position: format!("{}:{}", verdict.rule.file(), verdict.arm().line()),
            proved_types: &verdict.proved_types,
            tested_types: &verdict.tested_types,
            reason: verdict.reason.as_deref(),
            counterexample: verdict.counterexample.as_ref().map(ToString::to_string),
            could_be_equal: verdict.could_be_equal,
        }
    }
}
