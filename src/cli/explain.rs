//! `eggfold explain`: which rules turned the input into the output.

use std::fmt::Write;

use eggfold_amdgpu::Subtarget;
use eggfold_engine::inspect::Verdict;
use eggfold_engine::rule::{Rule, RuleFilter, RuleSet};
use eggfold_engine::trace::Trace;

use super::Failure;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
use super::pipeline::Study;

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
        let Some(glob) = &self.rule else {
            return self.output.write(&derivations(&traces, &input));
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

fn derivations(traces: &[Trace], input: &Input) -> String {
    let newlines: Vec<usize> = input.text.match_indices('\n').map(|(at, _)| at).collect();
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
                let offset = group[0].position.offset();
                _ = match offset.and_then(|at| Some((at, input.text.get(at..)?.lines().next()?))) {
                    Some((at, written)) => {
                        let line = newlines.partition_point(|&newline| newline < at) + 1;
                        writeln!(text, "{}:{line}: {:.200}", input.name, written.trim_end())
                    }
                    None => writeln!(text, "added by the compiler:"),
                };
                group.iter().for_each(|derivation| _ = write!(text, "{derivation}"));
            }
        }
    }
    text
}
