//! What was found out about each arm.

use std::fmt;

use super::Counterexample;
use crate::rule::{Arm, Rule};

/// How many types a verdict prints.
const MOST_NAMED: usize = 16;

/// How far an arm can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The solver or a decision diagram showed it for every input of the stated types.
    Proved,
    /// It held on every input that the built-in checker ran.
    Tested,
    /// It may round differently, and did so only as its flags allow on every input that was run.
    Approximate,
    /// It is wrong.
    Refuted,
    /// It could not be checked, or its guard never holds.
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Proved => "proved",
            Status::Tested => "tested",
            Status::Approximate => "approximate",
            Status::Refuted => "refuted",
            Status::Unknown => "unknown",
        })
    }
}

/// The outcome for one arm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The rule.
    pub rule: &'static Rule,
    /// The arm's index among [`Rule::arms`].
    pub index: usize,
    /// The outcome.
    pub status: Status,
    /// The types at which the solver proved it.
    pub proved_types: Vec<String>,
    /// The types at which it was only tested.
    pub tested_types: Vec<String>,
    /// Why it is not proved, or not at every type.
    pub reason: Option<String>,
    /// The inputs that refute it.
    pub counterexample: Option<Counterexample>,
    /// It is one-way, but holds the other way too, so it could be marked `equal`.
    pub could_be_equal: bool,
}

impl Verdict {
    /// The arm.
    pub fn arm(&self) -> &'static Arm {
        &self.rule.arms()[self.index]
    }

    /// Whether it is refuted or unknown.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Refuted | Status::Unknown)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rule, arm) = (self.rule, self.arm());
        writeln!(f, "{}: {}  {}:{}", self.status, rule.name(), rule.file(), arm.line())?;
        writeln!(f, "    {}", arm.text())?;
        for (what, types) in [("proved", &self.proved_types), ("tested", &self.tested_types)] {
            if !types.is_empty() {
                let (named, more) = types.split_at(types.len().min(MOST_NAMED));
                let more = if more.is_empty() {
                    String::new()
                } else {
                    format!(", and {} more", more.len())
                };
                writeln!(f, "    {what} for {}{more}", named.join(", "))?;
            }
        }
        self.reason.iter().try_for_each(|reason| writeln!(f, "    {reason}"))?;
        self.counterexample.iter().try_for_each(|found| write!(f, "{found}"))?;
        if self.could_be_equal {
            writeln!(f, "    hint: it holds both ways, so it could be in a rule marked `equal`")?;
        }
        Ok(())
    }
}

/// The verdicts of one run, in the order of the rules' names. It prints as a line of totals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// One for each arm.
    pub verdicts: Vec<Verdict>,
    /// Whether z3 was there.
    pub used_solver: bool,
}

impl Report {
    /// The number of arms with a status.
    pub fn count(&self, status: Status) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.status == status).count()
    }

    /// Panics, with the counterexamples, if any arm is refuted or unknown.
    #[track_caller]
    pub fn assert_sound(&self) {
        let failures = self.verdicts.iter().filter(|verdict| verdict.is_failure());
        let failures: String = failures.map(ToString::to_string).collect();
        assert!(failures.is_empty(), "{self}\n{failures}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Status::*;
        let counts = [Proved, Tested, Approximate, Refuted, Unknown];
        let counts = counts.map(|status| format!("{} {status}", self.count(status)));
        let noun = if self.verdicts.len() == 1 { "arm" } else { "arms" };
        write!(f, "{} {noun}: {}", self.verdicts.len(), counts.join(", "))
    }
}
