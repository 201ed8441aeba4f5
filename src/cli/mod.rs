//! The command line. A program that calls [`main`] gets all of it, with its own rules included.

mod check;
mod compile;
mod experiment;
mod explain;
mod failure;
mod graph;
mod input;
mod opt;
mod output;
mod pipeline;
mod report;
mod rewriting;
mod rules;
mod run;
mod search;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroU16;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use eggfold_engine::egraph::Bisection;

use failure::Failure;

const EXAMPLES: &str = "\
Examples:
  eggfold opt input.ll -o output.ll
  eggfold check input.ll output.ll
  eggfold compile kernel.ll --mcpu gfx900 -o kernel.s
  eggfold explain kernel.ll --mcpu gfx900
  eggfold experiment *.ll --strategy greedy,eager,saturate
  eggfold run kernel.ll --launch launch.json
  eggfold run function.ll --call 'f(1, poison)'

Exit status: 0 success, 1 a finding, 2 bad input or usage, 3 could not decide.";

/// Applies proved rewrite rules to LLVM IR by equality saturation, and compiles it for AMDGPU.
#[derive(Parser)]
#[command(name = "eggfold", version, after_help = EXAMPLES)]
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
    Explain(explain::Explain),
    Graph(graph::Graph),
    Experiment(experiment::Experiment),
    /// Writes a shell's completions
    Completions {
        shell: clap_complete::Shell,
    },
    Rules(rules::Rules),
    Verify(verify::Verify),
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let matches = Cli::command().get_matches_from(std::env::args_os().map(with_two_dashes));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // Rewrites are numbered in the order in which they happen.
    let bisection: Option<&&Bisection> =
        matches.subcommand().and_then(|(_, it)| it.try_get_one("bisect_limit").ok()?);
    if let Some(jobs) = if bisection.is_some() { Some(NonZeroU16::MIN) } else { cli.jobs } {
        use_threads(jobs.get().into());
    }
    let outcome = match cli.command {
        Command::Opt(command) => command.run(),
        Command::Compile(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Graph(command) => command.run(),
        Command::Experiment(command) => command.run(),
        Command::Completions { shell } => completions(shell),
        Command::Rules(command) => command.run(),
        Command::Verify(command) => command.run(),
    };
    if let Some(bisection) = bisection {
        writeln!(std::io::stderr(), "{bisection}").ok();
    }
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "eggfold", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

/// llc's users write `-mcpu=gfx900`.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if matches!(text.split('=').next(), Some("-mcpu" | "-mtriple" | "-mattr")) => {
            format!("-{text}").into()
        }
        _ => argument,
    }
}

/// The calling thread is one of them, so one job starts no thread.
fn use_threads(jobs: usize) {
    const MOST: usize = 256;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(MOST)).use_current_thread();
    // A program that has set up the pool before it calls `main` keeps its own.
    pool.build_global().ok();
}
