//! `eggfold explain`: which rules turned the input into the output.

use std::fmt::Write;

use eggfold_amdgpu::Subtarget;
use eggfold_engine::inspect::Verdict;
use eggfold_engine::ir::Position;
use eggfold_engine::rule::{Rule, RuleFilter, RuleSet};
use eggfold_engine::trace::Trace;
use itertools::Itertools;

use super::Failure;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
use super::pipeline::Study;

/// How many of the matches that gave no result are shown for each rule.
const MOST_REFUSALS: usize = 20;

/// Says which rules turned each instruction into what it became
#[derive(clap::Args)]
pub(super) struct Explain {
    /// Say instead why the rules that match did or did not fire
    #[arg(long, value_name = "GLOB")]
    rule: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    study: Study,
}

impl Explain {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other).reading([&self.study.file])
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let (input, pipeline, traces) = self.study.run()?;
        let lines = Lines::of(&input);
        let Some(glob) = &self.rule else {
            return self.output.write(&derivations(&traces, &lines));
        };
        let others = RuleFilter::new().disable(glob).rules().map_err(Failure::bad_input)?;
        let allowed = self.study.filter.build().rules().map_err(Failure::bad_input)?;
        let mut text = String::new();
        for rule in Rule::all().iter().filter(|rule| !is_among(rule, &others)) {
            let reason = match self.obstacle(rule, pipeline.rules(), &allowed) {
                Some(obstacle) => format!("did not fire: {obstacle}"),
                None => Verdict::of(rule.name(), &traces).to_string(),
            };
            _ = writeln!(text, "{} at {}:{} {reason}", rule.name(), rule.file(), rule.line());
            text += &refusals(rule, &traces, &lines);
        }
        self.output.write(&text)
    }

    /// What keeps a rule out of the decision tree.
    fn obstacle(&self, rule: &Rule, enabled: &RuleSet, allowed: &[&Rule]) -> Option<String> {
        let chip = self.study.mcpu.as_deref().and_then(|chip| Subtarget::new(chip).ok());
        let failing = rule
            .predicates()
            .iter()
            .find(|predicate| !chip.is_some_and(|chip| predicate.holds(&chip)));
        Some(match (chip, failing) {
            _ if enabled.contains(rule) => return None,
            _ if !is_among(rule, allowed) => "an option turned it off".to_owned(),
            (Some(chip), Some(predicate)) => {
                format!("its predicate {predicate} is false on {}", chip.name())
            }
            (Some(chip), None) => format!("{} lacks an op that it makes", chip.name()),
            (None, Some(predicate)) => {
                format!("its predicate {predicate} needs a chip; name one with --mcpu")
            }
            (None, None) => "only a back end uses it; name a chip with --mcpu".to_owned(),
        })
    }
}

fn is_among(rule: &Rule, rules: &[&Rule]) -> bool {
    rules.iter().any(|&other| std::ptr::eq(other, rule))
}

/// Quotes the input.
struct Lines<'a> {
    input: &'a Input,
    newlines: Vec<usize>,
}

impl Lines<'_> {
    fn of(input: &Input) -> Lines<'_> {
        Lines { input, newlines: input.text.match_indices('\n').map(|(at, _)| at).collect() }
    }

    /// An instruction as written, after its file and line.
    fn quote(&self, position: Position) -> String {
        let written = |at| Some((at, self.input.text.get(at..)?.lines().next()?));
        let Some((at, written)) = position.offset().and_then(written) else {
            return "added by the compiler:".to_owned();
        };
        let line = self.newlines.partition_point(|&newline| newline < at) + 1;
        format!("{}:{line}: {:.200}", self.input.name, written.trim_end())
    }
}

/// Each match of a rule that gave no result, with the reason.
fn refusals(rule: &Rule, traces: &[Trace], lines: &Lines<'_>) -> String {
    let attempts = traces.iter().flat_map(|trace| &trace.attempts);
    let own = attempts.filter(|it| it.rule == rule.name()).flat_map(|it| &it.refusals);
    let mut distinct = own.unique_by(|it| (it.position, it.arm, it.obstacle));
    let mut text = String::new();
    for refusal in distinct.by_ref().take(MOST_REFUSALS) {
        _ = writeln!(text, "  {}", lines.quote(refusal.position));
        _ = writeln!(text, "    {} matches the arm at line {}", refusal.term, refusal.line);
        _ = writeln!(text, "        {}\n    but {}", refusal.arm, refusal.obstacle);
    }
    match distinct.count() {
        0 => text,
        more => format!("{text}  and {more} more; --function narrows them down\n"),
    }
}

fn derivations(traces: &[Trace], lines: &Lines<'_>) -> String {
    let mut text = String::new();
    for rounds in traces.chunk_by(|a, b| a.function == b.function) {
        let name = &rounds[0].function;
        let changed: Vec<&Trace> =
            rounds.iter().filter(|trace| !trace.derivations.is_empty()).collect();
        if changed.is_empty() {
            _ = writeln!(text, "@{name}: no rule changed it");
        }
        for (round, trace) in (1..).zip(&changed) {
            _ = if changed.len() == 1 {
                writeln!(text, "@{name}")
            } else {
                writeln!(text, "@{name}, round {round}")
            };
            for group in trace.derivations.chunk_by(|a, b| a.position == b.position) {
                _ = writeln!(text, "{}", lines.quote(group[0].position));
                group.iter().for_each(|derivation| _ = write!(text, "{derivation}"));
            }
        }
    }
    text
}
