//! Which rules turned an instruction into what, and why another did not.

use std::fmt;

use crate::trace::{Attempt, Derivation, Link, Obstacle, Trace, Weakening};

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
    /// A pattern matched this often, but never gave a result, and not only for types or guards.
    Refused(u64),
    /// This many of its results were chosen, but later rewrites changed or removed them.
    Superseded(u64),
    /// This many of its results were chosen, but in a round that was thrown away.
    Discarded(u64),
    /// No pattern matched, but a budget ran out before every node was looked at.
    Budget,
}

impl Verdict {
    /// The verdict on a rule over some e-graphs.
    pub fn of(rule: &str, traces: &[Trace]) -> Verdict {
        let attempts = || {
            traces.iter().flat_map(|trace| &trace.attempts).filter(|attempt| attempt.rule == rule)
        };
        let total = |count: fn(&Attempt) -> u64| attempts().map(count).sum();
        let is_by_guard = attempts()
            .flat_map(|attempt| &attempt.refusals)
            .all(|refusal| matches!(refusal.obstacle, Obstacle::Types | Obstacle::Guard(_)));
        type OfCount = fn(u64) -> Verdict;
        let furthest_first: [(u64, OfCount); 5] = [
            (total(|it| it.used), Verdict::Used),
            (total(|it| it.superseded), Verdict::Superseded),
            (total(|it| it.discarded), Verdict::Discarded),
            (total(|it| it.fired), Verdict::Cost),
            (total(|it| it.refused), if is_by_guard { Verdict::Guard } else { Verdict::Refused }),
        ];
        match furthest_first.into_iter().find(|&(count, _)| count > 0) {
            Some((count, verdict)) => verdict(count),
            None if traces.iter().any(|trace| trace.is_cut_short) => Verdict::Budget,
            None => Verdict::Pattern,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Obstacle::Guard(conjunct) => return write!(f, "`{conjunct}` does not hold"),
            Obstacle::Types => "its types are not those of the rule",
            Obstacle::SharedChoice => {
                "it looks through a nondeterministic value, such as a `freeze` or an `nsz` op, that has other users"
            }
            Obstacle::Unbuilt => {
                "its result cannot be built here: a constant does not fit, a cast goes the wrong way, types or lanes disagree, or an op cannot be placed"
            }
            Obstacle::Unchanged => "its result is, or is rewritten back to, what it matched",
            Obstacle::Preceded => "an earlier arm had fired",
        })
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
            Verdict::Refused(count) => write!(f, "did not fire: no match gave a result ({count})"),
            Verdict::Superseded(count) => {
                write!(f, "fired ({count}), but later rewrites changed or removed what it made")
            }
            Verdict::Discarded(count) => write!(
                f,
                "fired ({count}), but that round made the function dearer and was thrown away"
            ),
            Verdict::Budget => {
                write!(f, "did not fire: a budget ran out before any pattern matched")
            }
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
            if let Some(weakening) = step.weakening {
                let cause = match weakening {
                    Weakening::Flags => "a matched op has a flag that the arm does not name",
                    Weakening::Refined => "a part of its result was refined",
                };
                writeln!(f, "        the rule is `equal`, but holds one way here: {cause}")?;
            }
        }
        Ok(())
    }
}
