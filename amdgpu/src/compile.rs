//! The whole back end: a module in, assembly out.

use std::sync::OnceLock;

use eggfold_engine::egraph::{Graph, Id, Settings, Stats};
use eggfold_engine::ir::{GlobalId, Module, Position};
use eggfold_engine::op::Flags;
use eggfold_engine::rule::{RuleFilter, RuleSet, RuleSetError};
use rayon::prelude::*;

use crate::abi::{Os, Platform};
use crate::emit::{EmitError, Finished, join};
use crate::pipeline::{Halt, Outcome, Pipeline, Watch};
use crate::prepare::{Unsupported, check_module, contents};
use crate::select::driver::Adjustment;
use crate::subtarget::Subtarget;

/// Why a module was not compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct CompileError {
    /// The cause, with the function's name if it lies in one.
    pub message: String,
    /// Where the construct was read.
    pub position: Position,
}

impl CompileError {
    pub(crate) fn new(cause: impl ToString, position: Position) -> CompileError {
        CompileError { message: cause.to_string(), position }
    }
}

impl From<Unsupported> for CompileError {
    fn from(error: Unsupported) -> CompileError {
        CompileError::new(&error, error.position)
    }
}

/// A compiled module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// Its assembly.
    pub assembly: String,
    /// How many instructions that has, not counting waits and nops.
    pub instructions: usize,
    /// What the e-graphs did.
    pub stats: Stats,
}

/// Compiles modules for one subtarget. It can be shared between threads and used again.
///
/// ```
/// # mod eggfold { pub use {eggfold_amdgpu as amdgpu, eggfold_engine::*}; }
/// use eggfold::amdgpu::{Compiler, Subtarget};
/// use eggfold::{rule::RuleFilter, text};
///
/// let compiler = Compiler::new(Subtarget::new("gfx1100")?, &RuleFilter::new())?;
/// let module = text::parse("define i32 @f(i32 %x) {\n %y = mul i32 %x, %x\n ret i32 %y\n}")?;
/// assert!(compiler.compile(&module)?.assembly.contains("v_mul_lo_u32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Compiler {
    subtarget: Subtarget,
    filter: RuleFilter,
    rules: RuleSet,
    /// The rules for the chip's other wave size, once a module has asked for that.
    other_rules: OnceLock<Result<RuleSet, RuleSetError>>,
    pub(crate) settings: Settings,
    os: Option<Os>,
    pub(crate) assumed: Flags,
    pub(crate) adjustment: Option<Box<Adjustment>>,
}

impl Compiler {
    /// A compiler with the rules that `filter` lets through.
    pub fn new(subtarget: Subtarget, filter: &RuleFilter) -> Result<Compiler, RuleSetError> {
        let rules = RuleSet::for_subtarget(&subtarget, filter)?;
        Ok(Compiler {
            subtarget,
            filter: filter.clone(),
            rules,
            other_rules: OnceLock::new(),
            settings: Settings::default(),
            os: None,
            assumed: Flags::NONE,
            adjustment: None,
        })
    }

    /// Sets how rules are applied.
    pub fn settings(self, settings: Settings) -> Compiler {
        Compiler { settings, ..self }
    }

    /// Sets the runtime, in place of the one that a module's triple names.
    pub fn os(self, os: Os) -> Compiler {
        Compiler { os: Some(os), ..self }
    }

    /// Gives every float op these fast-math flags.
    pub fn assume(self, assumed: Flags) -> Compiler {
        Compiler { assumed, ..self }
    }

    /// Has selection minimize this cost. It is given each machine instruction with its built-in cost.
    pub fn adjust_cost(
        self,
        cost: impl Fn(&Graph, Id, u32) -> u32 + Send + Sync + 'static,
    ) -> Compiler {
        Compiler { adjustment: Some(Box::new(cost)), ..self }
    }

    /// Its rules.
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// Compiles each function of a module, in parallel on the current rayon pool.
    pub fn compile(&self, module: &Module) -> Result<Compiled, CompileError> {
        self.compile_watched(module, &Watch::default(), &mut String::new())
    }

    /// For the command line: also appends the listings that `watch` asks for to `printed`, function
    /// by function in the module's order.
    #[doc(hidden)]
    pub fn compile_watched(
        &self,
        module: &Module,
        watch: &Watch,
        printed: &mut String,
    ) -> Result<Compiled, CompileError> {
        let contents = contents(module)?;
        let job = self.job(module, &contents.functions)?;
        let run = |(id, subtarget): &(GlobalId, Subtarget)| {
            Pipeline::new(&job, *id, subtarget, watch).run()
        };
        let outcomes: Vec<Outcome> = match &job.functions[..] {
            [only] => vec![run(only)],
            all => all.par_iter().with_max_len(1).map(run).collect(),
        };
        let (mut functions, mut stats, mut listings) = (Vec::new(), Vec::new(), String::new());
        for (outcome, &id) in outcomes.into_iter().zip(&contents.functions) {
            *printed += &outcome.printed;
            stats.push(outcome.stats);
            match outcome.result {
                Ok(finished) => functions.push(finished),
                Err(Halt::Stopped(listing)) => listings += &listing,
                Err(Halt::Short(shortage)) => return Err(self.locate(shortage.into(), module, id)),
                Err(Halt::Failed(error)) => return Err(self.locate(error, module, id)),
            }
        }
        let data: Vec<_> = contents.data.into_iter().map(|(_, data)| data).collect();
        let assembly = match watch.stop_after {
            Some(_) => listings,
            None => join(&functions, &data, &contents.printf_formats, &job.subtarget, job.platform)
                .map_err(|error| at_its_symbol(&error, module))?,
        };
        let instructions = functions.iter().map(Finished::instructions).sum();
        Ok(Compiled { assembly, instructions, stats: stats.into_iter().sum() })
    }

    /// Settles what the module's triple, flags and target features ask for.
    fn job<'a>(&'a self, module: &'a Module, ids: &[GlobalId]) -> Result<Job<'a>, CompileError> {
        check_module(module)?;
        let platform = Platform::of(module, self.os)?;
        let with_features = |&id: &GlobalId| {
            let own = module[id]
                .function()
                .map_or(Ok(self.subtarget), |it| self.subtarget.for_function(it));
            let blame =
                |error| self.locate(CompileError::new(error, Position::UNKNOWN), module, id);
            Ok((id, own.map_err(blame)?.under(platform.os)))
        };
        let mut functions: Vec<_> =
            ids.iter().map(with_features).collect::<Result<_, CompileError>>()?;
        let wave_size = common_wave_size(module, &functions)?.unwrap_or(self.subtarget.wave_size);
        functions.iter_mut().for_each(|(_, subtarget)| subtarget.wave_size = wave_size);
        let mut subtarget = self.subtarget;
        subtarget.wave_size = wave_size;
        let build = || RuleSet::for_subtarget(&subtarget, &self.filter);
        let rules = match wave_size == self.subtarget.wave_size {
            true => &self.rules,
            false => (self.other_rules.get_or_init(build).as_ref())
                .map_err(|error| CompileError::new(error, Position::UNKNOWN))?,
        };
        Ok(Job { compiler: self, module, platform, subtarget, rules, functions })
    }

    /// Names the function that an error lies in, and points there if at nothing closer.
    fn locate(&self, error: CompileError, module: &Module, id: GlobalId) -> CompileError {
        let (global, chip) = (&module[id], self.subtarget.name());
        let position =
            if error.position == Position::UNKNOWN { global.position } else { error.position };
        CompileError::new(format!("in `@{}` for {chip}: {error}", global.name), position)
    }

    /// For benchmarks: selects a function, and gives a closure that translates, schedules and
    /// allocates it and counts its blocks.
    #[doc(hidden)]
    pub fn select_then_allocate<'a>(
        &'a self,
        module: &'a Module,
        id: GlobalId,
    ) -> Option<impl Fn() -> Option<usize> + 'a> {
        let (watch, job) = (Watch::default(), self.job(module, &[id]).ok()?);
        let subtarget = job.functions[0].1;
        let selected = Pipeline::new(&job, id, &subtarget, &watch).selected().ok()?;
        Some(move || {
            let allocated = Pipeline::new(&job, id, &subtarget, &watch).allocated(&selected, true);
            allocated.ok().map(|(function, _)| function.blocks.len())
        })
    }
}

fn at_its_symbol(error: &EmitError, module: &Module) -> CompileError {
    let global = if let EmitError::Name { name, .. } = error { module.find(name) } else { None };
    CompileError::new(error, global.map_or(Position::UNKNOWN, |id| module[id].position))
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler").field("subtarget", &self.subtarget).finish_non_exhaustive()
    }
}

/// One module, and what its functions are compiled for.
pub(crate) struct Job<'a> {
    pub(crate) compiler: &'a Compiler,
    pub(crate) module: &'a Module,
    pub(crate) platform: Platform,
    /// The chip, with the module's wave size.
    subtarget: Subtarget,
    pub(crate) rules: &'a RuleSet,
    /// Each with its own target features.
    functions: Vec<(GlobalId, Subtarget)>,
}

/// The wave size that the functions ask for, if any does. One file of assembly has only one.
fn common_wave_size(
    module: &Module,
    functions: &[(GlobalId, Subtarget)],
) -> Result<Option<u8>, CompileError> {
    let mut sizes =
        functions.iter().filter_map(|(id, it)| Some((&module[*id], it.chosen_wave_size()?)));
    let Some((first, size)) = sizes.next() else { return Ok(None) };
    match sizes.find(|other| other.1 != size) {
        None => Ok(Some(size)),
        Some((other, _)) => {
            let (first, name) = (&first.name, &other.name);
            let message = format!("`@{first}` and `@{name}` ask for different wave sizes");
            Err(CompileError::new(message, other.position))
        }
    }
}
