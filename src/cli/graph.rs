//! `eggfold graph`: an e-graph, for other tools.

use super::Failure;
use super::files::{Content, Files};
use super::output::Output;
use super::pipeline::Study;

/// Writes the first e-graph of a function
#[derive(clap::Args)]
pub(super) struct Graph {
    /// How to write it
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    study: Study,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Graphviz
    Dot,
    /// egraph-serialize
    Json,
}

impl Graph {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other).reading([&self.study.file])
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let (.., traces) = self.study.run()?;
        let first =
            traces.first().ok_or_else(|| Failure::bad_input("the file defines no function"))?;
        if let Some(other) = traces.iter().find(|trace| trace.function != first.function) {
            let (a, b) = (&first.function, &other.function);
            return Err(Failure::bad_input(format!(
                "the file defines both `@{a}` and `@{b}`: choose one with --function"
            )));
        }
        self.output.write(&match self.format {
            Format::Dot => first.to_dot(),
            Format::Json => first.to_json(),
        })
    }
}
