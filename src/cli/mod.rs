//! The command line. A program that calls [`main`] gets all of it, with its own rules included.

mod check;
mod compile;
mod destination;
mod experiment;
mod explain;
mod failure;
mod files;
mod graph;
mod input;
mod mine;
mod new;
mod opt;
mod output;
mod pipeline;
mod report;
mod rewriting;
mod rules;
mod run;
mod search;
mod stages;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroU16;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use eggfold_amdgpu::Subtarget;
use eggfold_engine::egraph::Bisection;
use itertools::Itertools;

use failure::Failure;
use files::{Content, Files};

/// `--help` shows them all, and a command's help those of that command.
const EXAMPLES: &[&str] = &[
    "opt input.ll -o output.ll",
    "opt input.ll --disable-rule 'folds::shift::*' --stats --report report.html",
    "compile kernel.ll --mcpu gfx900 -o kernel.s",
    "compile kernel.ll --mcpu gfx900 --filetype=hsaco -o kernel.hsaco",
    "compile - -mcpu=gfx1100 -mtriple=amdgcn-amd-amdpal < shader.ll",
    "compile kernel.ll --mcpu gfx900 --print-after select --stop-after allocate",
    "run kernel.ll --launch launch.json",
    "run kernel.s --launch launch.json",
    "run kernel.hsaco --launch launch.json",
    "run function.ll --call 'f(1, poison)'",
    "check input.ll output.ll",
    "verify 'fused_*'",
    "verify --format json",
    "rules --mcpu gfx900",
    "explain input.ll",
    "explain kernel.ll --mcpu gfx900 --rule 'fused_*'",
    "graph input.ll --function f | dot -Tsvg > f.svg",
    "graph input.ll --format json -o egraph.json",
    "experiment *.ll --strategy greedy,eager,saturate",
    "experiment *.ll --mcpu gfx900,gfx1100 --leave-out 'combine::*' --csv rows.csv",
    "mine *.ll --mcpu gfx900 -o src/mined.rs",
    "mine *.ll --budget 10000 -o src/mined.rs",
    "new my-rules",
    "new my-rules --path ~/src/eggfold",
    "completions bash > ~/.local/share/bash-completion/completions/eggfold",
];

const STATUSES: &str =
    "Exit status: 0 success, 1 a finding, 2 bad input or usage, 3 could not decide.";

/// Applies proved rewrite rules to LLVM IR by equality saturation, and compiles it for AMDGPU.
#[derive(Parser)]
#[command(name = "eggfold", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroU16>,
}

#[derive(Subcommand)]
enum Command {
    Opt(opt::Opt),
    Compile(compile::Compile),
    Run(run::Run),
    Check(check::Check),
    Verify(verify::Verify),
    Rules(rules::Rules),
    Explain(explain::Explain),
    Graph(graph::Graph),
    Experiment(experiment::Experiment),
    Mine(mine::Mine),
    New(new::New),
    /// Writes a shell's completions
    Completions {
        /// The shell
        shell: clap_complete::Shell,
        #[command(flatten)]
        output: output::Output,
    },
}

impl Command {
    fn files(&self) -> Files<'_> {
        match self {
            Command::Opt(command) => command.files(),
            Command::Compile(command) => command.files(),
            Command::Run(command) => command.files(),
            Command::Check(command) => command.files(),
            Command::Verify(command) => command.files(),
            Command::Rules(command) => command.files(),
            Command::Explain(command) => command.files(),
            Command::Graph(command) => command.files(),
            Command::Experiment(command) => command.files(),
            Command::Mine(command) => command.files(),
            Command::New(_) => Files::default(),
            Command::Completions { output, .. } => Files::writing(output, Content::Other),
        }
    }

    fn run(self) -> Result<(), Failure> {
        match self {
            Command::Opt(command) => command.run(),
            Command::Compile(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Rules(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Graph(command) => command.run(),
            Command::Experiment(command) => command.run(),
            Command::Mine(command) => command.run(),
            Command::New(command) => command.run(),
            Command::Completions { shell, output } => output.write(&completions(shell)),
        }
    }
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let matches = command().get_matches_from(arguments());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // Rewrites are numbered in the order in which they happen.
    let bisection: Option<&&Bisection> =
        matches.subcommand().and_then(|(_, it)| it.try_get_one("bisect_limit").ok()?);
    if let Some(jobs) = if bisection.is_some() { Some(NonZeroU16::MIN) } else { cli.jobs } {
        use_threads(jobs.get().into());
    }
    let outcome = cli.command.files().check().and_then(|()| cli.command.run());
    if let Some(bisection) = bisection {
        writeln!(std::io::stderr(), "{bisection}").ok();
    }
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn command() -> clap::Command {
    let examples = |command: &str| {
        let chosen = EXAMPLES.iter().filter(|example| example.starts_with(command));
        format!("Examples:\n{}\n{STATUSES}", chosen.map(|it| format!("  eggfold {it}\n")).join(""))
    };
    Cli::command().after_help(examples("")).mut_subcommands(|command| {
        let help = examples(command.get_name());
        command.after_help(help)
    })
}

fn completions(shell: clap_complete::Shell) -> String {
    let with_chips = |argument: clap::Arg| match argument.get_id().as_str() {
        "mcpu" => argument.value_parser(PossibleValuesParser::new(Subtarget::chips())),
        _ => argument,
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(with_chips));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "eggfold", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The process's arguments, with llc's `-mcpu=gfx900` and with `--stats json` as clap needs them.
fn arguments() -> Vec<OsString> {
    let (mut given, mut arguments) = (std::env::args_os().peekable(), Vec::<OsString>::new());
    let mut is_like_llc = false;
    while let Some(argument) = given.next_if(|argument| argument != "--") {
        let format =
            given.next_if(|next| argument == "--stats" && (next == "json" || next == "text"));
        let is_value = arguments.last().is_some_and(|last| last == "--mattr");
        is_like_llc |= argument == "compile";
        arguments.push(match (argument.to_str(), format) {
            (_, Some(format)) => format!("--stats={}", format.display()).into(),
            _ if is_value => argument,
            (Some(text), _) if text.starts_with("--O") => text[1..].into(),
            (Some(text), _) if text.starts_with("-m") || is_like_llc && is_long_option(text) => {
                format!("-{text}").into()
            }
            _ => argument,
        });
    }
    arguments.into_iter().chain(given).collect()
}

/// Whether an argument with one dash is a whole word, as llc's options are, and not a short option
/// with its value.
fn is_long_option(argument: &str) -> bool {
    match argument.as_bytes() {
        [b'-', b'o', ..] => argument.starts_with("-opt-") || argument.starts_with("-optimize-"),
        [b'-', first, second, ..] => first.is_ascii_lowercase() && second.is_ascii_lowercase(),
        _ => false,
    }
}

/// The calling thread is one of them, so one job starts no thread.
fn use_threads(jobs: usize) {
    const MOST: usize = 256;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(MOST)).use_current_thread();
    // A program that has set up the pool before it calls `main` keeps its own.
    pool.build_global().ok();
}
