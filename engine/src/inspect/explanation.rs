//! Which rules turned an instruction into what, and why another did not.

use std::fmt;

use crate::trace::{Attempt, Derivation, Link, Trace};

/// Why an enabled rule did or did not change the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// No pattern of it matched.
    Pattern,
    /// A pattern matched this often, but the types or the guard never held.
    Guard(u64),
    /// It fired this often, but something else was as cheap each time.
    Cost(u64),
    /// The output uses this many of its results.
    Used(u64),
}

impl Verdict {
    /// The verdict on a rule over some e-graphs.
    pub fn of(rule: &str, traces: &[Trace]) -> Verdict {
        let attempts = || {
            traces.iter().flat_map(|trace| &trace.attempts).filter(|attempt| attempt.rule == rule)
        };
        let total = |count: fn(&Attempt) -> u64| attempts().map(count).sum();
        match (total(|it| it.used), total(|it| it.fired), total(|it| it.refused)) {
            (0, 0, 0) => Verdict::Pattern,
            (0, 0, refused) => Verdict::Guard(refused),
            (0, fired, _) => Verdict::Cost(fired),
            (used, ..) => Verdict::Used(used),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Pattern => write!(f, "did not fire: no pattern matched"),
            Verdict::Guard(count) => {
                write!(f, "did not fire: its guard or types failed at each match ({count})")
            }
            Verdict::Cost(count) => {
                write!(f, "fired ({count}), but lost on cost: something else was at least as cheap")
            }
            Verdict::Used(count) => write!(f, "fired, and the output uses its result ({count})"),
        }
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {}", self.instruction)?;
        for step in &self.steps {
            let relation = if step.link == Link::Equal { "equal" } else { "refines" };
            write!(f, "    {} => {}\n        {relation}, by ", step.from, step.to)?;
            match step.rule.zip(step.source) {
                Some((rule, (file, line))) => writeln!(f, "{rule} at {file}:{line}")?,
                None => writeln!(f, "constant folding, or a normal form")?,
            }
        }
        Ok(())
    }
}
