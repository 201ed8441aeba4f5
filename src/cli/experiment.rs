//! `eggfold experiment`: many files under many configurations.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::ValueEnum;
use eggfold_engine::egraph::Stats;
use eggfold_engine::ir::Module;
use eggfold_engine::rule::RuleFilter;
use indicatif::ProgressBar;
use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use serde::Serialize;

use super::Failure;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
use super::pipeline::{Outcome, Pipeline};
use super::search::{Extractor, Level, Search, Strategy};

/// Runs files under every combination of the given values, and compares the totals
#[derive(clap::Args)]
pub(super) struct Experiment {
    /// The IR
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The strategies
    #[arg(long, value_enum, value_delimiter = ',', default_value = "eager")]
    strategy: Vec<Strategy>,
    /// The extractors
    #[arg(long, value_enum, value_delimiter = ',', default_value = "local-search")]
    extractor: Vec<Extractor>,
    /// The budgets, in e-nodes for each instruction
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "16")]
    budget: Vec<u16>,
    /// The levels
    #[arg(short = 'O', value_enum, value_delimiter = ',', default_value = "2")]
    level: Vec<Level>,
    /// The chips to compile for [default: run `opt`]
    #[arg(long, value_name = "CHIP", value_delimiter = ',')]
    mcpu: Vec<String>,
    /// Also run without the rules that each of these matches
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    leave_out: Vec<String>,
    /// Write a row for each file and configuration here
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Default, Serialize)]
struct Row<'a> {
    #[serde(serialize_with = "path_as_text")]
    file: &'a str,
    chip: &'a str,
    strategy: String,
    extractor: String,
    budget: u16,
    left_out: &'a str,
    instructions: usize,
    cost: u64,
    nodes: u64,
    milliseconds: f64,
    extractions: u64,
    optimal: u64,
    level: String,
}

/// A spreadsheet takes a cell such as `=a.ll` for a formula. `./=a.ll` is text, and the same file.
/// No other column can start that way: each is a number, or names a chip, an option's value or rules.
fn path_as_text<S: serde::Serializer>(path: &&str, serializer: S) -> Result<S::Ok, S::Error> {
    let is_formula =
        path.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    serializer.serialize_str(&format!("{}{path}", if is_formula { "./" } else { "" }))
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Experiment {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other)
            .and("--csv", self.csv.as_deref())
            .reading(&self.files)
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let configurations = self.configurations()?;
        let read =
            |path: &PathBuf| Input::read(path).and_then(|input| Ok((&*input.module()?, input)));
        let files: Vec<(&Module, Input)> = self.files.iter().map(read).collect::<Result<_, _>>()?;
        let jobs: Vec<_> = iproduct!(&files, &configurations).collect();
        let progress = ProgressBar::new(jobs.len() as u64);
        let measured = jobs.par_iter().map(|((module, input), (row, pipeline))| {
            let start = Instant::now();
            let outcome = pipeline.run(module, input);
            let milliseconds = start.elapsed().as_secs_f64() * 1e3;
            progress.inc(1);
            let Outcome { instructions, stats: Stats { cost, nodes, extractions, optimal, .. } } =
                outcome?;
            let file = &input.name;
            Ok(Row {
                file,
                instructions,
                cost,
                nodes,
                milliseconds,
                extractions,
                optimal,
                ..row.clone()
            })
        });
        let measured: Vec<Result<Row<'_>, Failure>> = measured.collect();
        progress.finish_and_clear();
        // Totals compare only if they are over the same files.
        let (complete, failures): (Vec<Vec<Row<'_>>>, Vec<Failure>) =
            (&measured.into_iter().chunks(configurations.len()))
                .into_iter()
                .map(Iterator::collect::<Result<Vec<_>, _>>)
                .partition_result();
        failures.iter().for_each(|failure| failure.warn("the file is left out"));
        if complete.is_empty() {
            return Err(Failure::bad_input("no file is left"));
        }
        let rows = self.csv.as_deref().map(|path| csv(&complete.concat()).map(|text| (path, text)));
        let rows = rows.transpose().map_err(Failure::bad_input)?;
        self.output.write_with(table(&complete).as_bytes(), rows)
    }

    fn configurations(&self) -> Result<Vec<(Row<'_>, Pipeline)>, Failure> {
        let chips: Vec<Option<&str>> = if self.mcpu.is_empty() {
            vec![None]
        } else {
            self.mcpu.iter().map(|chip| Some(&**chip)).collect()
        };
        let left_out = std::iter::once(None).chain(self.leave_out.iter().map(|glob| Some(&**glob)));
        let all =
            iproduct!(chips, &self.strategy, &self.extractor, &self.budget, &self.level, left_out);
        all.map(|(chip, &strategy, &extractor, &budget, &level, left_out)| {
            let filter = left_out.into_iter().fold(RuleFilter::new(), RuleFilter::disable);
            let pipeline = Pipeline::new(
                chip,
                &filter,
                Search { level, strategy, extractor, budget: Some(budget) }.settings(),
            )?;
            let (chip, left_out) = (chip.unwrap_or("opt"), left_out.unwrap_or("-"));
            let (strategy, extractor, level) = (name(strategy), name(extractor), name(level));
            Ok((
                Row { chip, strategy, extractor, budget, level, left_out, ..Row::default() },
                pipeline,
            ))
        })
        .collect()
    }
}

fn csv(rows: &[Row<'_>]) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The totals of each configuration, with ratios to those of the first.
fn table(files: &[Vec<Row<'_>>]) -> String {
    let totals = |configuration: usize| {
        let rows = files.iter().map(|rows| &rows[configuration]);
        let figures = rows.map(|row| {
            [row.instructions as f64, row.cost as f64, row.nodes as f64, row.milliseconds]
        });
        figures.fold([0.0; 4], |sums, row| std::array::from_fn(|at| sums[at] + row[at]))
    };
    let [first_instructions, first_cost, ..] = totals(0).map(|total| total.max(1.0));
    let mut text = String::from(
        "chip     strategy  extractor     budget  instructions   ratio        cost   ratio     e-nodes        ms  level  left out\n",
    );
    for (index, Row { chip, strategy, extractor, budget, level, left_out, .. }) in
        files[0].iter().enumerate()
    {
        let [instructions, cost, nodes, time] = totals(index);
        _ = write!(text, "{chip:<8} {strategy:<9} {extractor:<13} {budget:>6}");
        _ = write!(text, " {instructions:>13} {:>7.4}", instructions / first_instructions);
        _ = writeln!(
            text,
            " {cost:>11} {:>7.4} {nodes:>11} {time:>9.1}  -O{level}    {left_out}",
            cost / first_cost
        );
    }
    text
}
