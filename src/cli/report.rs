//! What `--stats` and `--report` write about a run.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;

use eggfold_amdgpu::Summary;
use eggfold_engine::egraph::{Settings, Stats};
use eggfold_engine::inspect::Report;

use super::Failure;
use super::input::Input;
use super::output::Output;

#[derive(clap::Args)]
pub(super) struct Reporting {
    /// Count nodes, rule firings and each compiled function's resources, on standard error
    #[arg(long, value_enum, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    stats: Option<Format>,
    /// Write an HTML page about the run
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// How many instructions a stage of the back end left.
#[derive(serde::Serialize)]
pub(super) struct StageSize {
    pub(super) stage: &'static str,
    pub(super) instructions: usize,
}

#[derive(serde::Serialize)]
struct Counts<'a> {
    #[serde(flatten)]
    stats: &'a Stats,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stages: &'a [StageSize],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    functions: &'a [Summary],
}

impl Reporting {
    /// The settings, with whatever must be recorded.
    pub(super) fn recording(&self, settings: Settings, needs_firings: bool) -> Settings {
        settings.record(needs_firings || self.stats.is_some()).trace(self.report.is_some())
    }

    /// Writes the result of a run, and what was asked about it. `file` holds the result, as that
    /// text or in binary.
    pub(super) fn write(
        &self,
        input: &Input,
        (result, file): (&str, &[u8]),
        stats: &Stats,
        (stages, functions): (&[StageSize], &[Summary]),
        output: &Output,
    ) -> Result<(), Failure> {
        let resources = || functions.iter().map(Summary::to_string).collect::<String>();
        let counts = match self.stats {
            None => loops(stats),
            Some(Format::Text) => table(stats, stages) + &resources(),
            Some(Format::Json) => {
                serde_json::to_string_pretty(&Counts { stats, stages, functions })
                    .map_err(Failure::bad_input)?
                    + "\n"
            }
        };
        std::io::stderr().write_all(counts.as_bytes()).ok();
        let page = || {
            Report::new(&input.name, &input.text, result, stats).resources(&resources()).to_html()
        };
        output.write_with(file, self.report.as_deref().map(|path| (path, page())))
    }
}

fn table(stats: &Stats, stages: &[StageSize]) -> String {
    let totals = [
        ("e-graphs built", stats.rounds),
        ("instructions loaded", stats.instructions),
        ("e-nodes", stats.nodes),
        ("constants folded", stats.constants_folded),
        ("selects loaded", stats.selects),
        ("selects inferred npo", stats.selects_inferred_npo),
        ("folds that npo enabled", stats.npo_folds),
        ("rule firings", stats.firings.values().sum()),
    ];
    let mut firings: Vec<_> = stats.firings.iter().collect();
    firings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut table = String::new();
    totals.iter().for_each(|(what, count)| _ = writeln!(table, "{count:>9} {what}"));
    firings.iter().for_each(|(rule, count)| _ = writeln!(table, "{count:>9}   {rule}"));
    for StageSize { stage, instructions } in stages {
        _ = writeln!(table, "{instructions:>9} instructions after {stage}");
    }
    table + &loops(stats)
}

fn loops(stats: &Stats) -> String {
    let warning = |rules: &Vec<&str>| format!("warning: these rules loop: {}\n", rules.join(", "));
    stats.cycles.iter().map(warning).collect()
}
