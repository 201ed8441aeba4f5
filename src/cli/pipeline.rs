//! `opt` or `compile`, for the commands that study either.

use std::path::PathBuf;

use eggfold_amdgpu::Compiler;
use eggfold_amdgpu::Subtarget;
use eggfold_engine::egraph::{Optimizer, Settings, Stats};
use eggfold_engine::ir::Module;
use eggfold_engine::rule::{RuleFilter, RuleSet};
use eggfold_engine::trace::Trace;

use super::Failure;
use super::input::Input;
use super::rewriting::Filter;
use super::search::Search;

pub(super) enum Pipeline {
    Optimize(Optimizer),
    Compile(Box<Compiler>),
}

/// What a pipeline made of one module.
pub(super) struct Outcome {
    /// Of the IR, or of the assembly but for its waits and nops.
    pub(super) instructions: usize,
    pub(super) stats: Stats,
}

impl Pipeline {
    pub(super) fn new(
        chip: Option<&str>,
        filter: &RuleFilter,
        settings: Settings,
    ) -> Result<Pipeline, Failure> {
        let pipeline = match chip.map(Subtarget::new).transpose().map_err(Failure::bad_input)? {
            Some(chip) => Compiler::new(chip, filter)
                .map(|it| Pipeline::Compile(it.settings(settings).into())),
            None => Optimizer::new(filter).map(|it| Pipeline::Optimize(it.settings(settings))),
        };
        pipeline.map_err(Failure::bad_input)
    }

    pub(super) fn rules(&self) -> &RuleSet {
        match self {
            Pipeline::Optimize(optimizer) => optimizer.rules(),
            Pipeline::Compile(compiler) => compiler.rules(),
        }
    }

    pub(super) fn run(&self, module: &Module, input: &Input) -> Result<Outcome, Failure> {
        match self {
            Pipeline::Optimize(optimizer) => {
                let mut module = module.clone();
                let stats = optimizer.optimize(&mut module);
                let blocks = module.defined_functions().flat_map(|it| &it.body.blocks);
                Ok(Outcome {
                    instructions: blocks.map(|block| block.instructions.len()).sum(),
                    stats,
                })
            }
            Pipeline::Compile(compiler) => {
                let compiled =
                    compiler.compile(module).map_err(|error| Failure::refusal(&error, input))?;
                Ok(Outcome { instructions: compiled.instructions, stats: compiled.stats })
            }
        }
    }
}

/// One traced run.
#[derive(clap::Args)]
pub(super) struct Study {
    /// The IR, or `-` for standard input
    pub(super) file: PathBuf,
    /// Study `compile` for this chip [default: study `opt`]
    #[arg(long, value_name = "CHIP")]
    pub(super) mcpu: Option<String>,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    pub(super) filter: Filter,
    #[command(flatten)]
    search: Search,
}

impl Study {
    pub(super) fn run(&self) -> Result<(Input, Pipeline, Vec<Trace>), Failure> {
        let pipeline = Pipeline::new(
            self.mcpu.as_deref(),
            &self.filter.build(),
            self.search.settings().trace(true),
        )?;
        let input = Input::read(&self.file)?;
        let mut traces = pipeline.run(input.module()?, &input)?.stats.traces;
        if let Some(name) = self.function.as_deref().map(|name| name.trim_start_matches('@')) {
            traces.retain(|trace| trace.function == name);
            if traces.is_empty() {
                return Err(Failure::bad_input(format!(
                    "{} defines no function `@{name}`",
                    input.name
                )));
            }
        }
        Ok((input, pipeline, traces))
    }
}
