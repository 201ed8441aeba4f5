//! The options of `compile` that show the code between its stages.

use clap::builder::{PossibleValue, PossibleValuesParser};
use eggfold_amdgpu::{Stage, Watch};

const EVERY_STAGE: &str = "all";

#[derive(clap::Args)]
pub(super) struct Stages {
    /// Print the code after this stage, or after `all`, to standard error
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = names(Some(EVERY_STAGE)), hide_possible_values = true)]
    print_after: Vec<String>,
    /// Write the code after this stage in place of the assembly
    #[arg(long, value_name = "STAGE", value_parser = names(None))]
    stop_after: Option<String>,
}

fn names(further: Option<&'static str>) -> PossibleValuesParser {
    let stages = Stage::ALL.iter().map(|&(_, name, job)| PossibleValue::new(name).help(job));
    PossibleValuesParser::new(stages.chain(further.map(PossibleValue::new)))
}

impl Stages {
    pub(super) fn watch(&self) -> Watch {
        let stages = || Stage::ALL.iter().map(|&(stage, ..)| stage);
        let is_printed = |stage: &Stage| {
            self.print_after.iter().any(|name| name == stage.name() || name == EVERY_STAGE)
        };
        Watch {
            print_after: stages().filter(is_printed).collect(),
            stop_after: stages().find(|stage| Some(stage.name()) == self.stop_after.as_deref()),
        }
    }
}
