//! The whole back end: a module in, assembly out.

use eggfold_engine::egraph::{Graph, Id, Settings, Stats};
use eggfold_engine::ir::{GlobalId, Module, Position};
use eggfold_engine::op::Flags;
use eggfold_engine::rule::{RuleFilter, RuleSet, RuleSetError};
use rayon::prelude::*;

use crate::abi::Os;
use crate::emit::{EmitError, Finished, join};
use crate::pipeline::{Halt, Outcome, Pipeline, Watch};
use crate::prepare::{Unsupported, contents};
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
    pub(crate) subtarget: Subtarget,
    pub(crate) rules: RuleSet,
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
            rules,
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
        let os = match (self.os, module.triple.as_deref()) {
            (Some(os), _) => os,
            (None, None) => Os::Hsa,
            (None, Some(triple)) => Os::of_triple(triple).ok_or_else(|| {
                CompileError::new(
                    format!(
                        "the triple `{triple}` is neither amdgcn-amd-amdhsa nor amdgcn-amd-amdpal"
                    ),
                    Position::UNKNOWN,
                )
            })?,
        };
        let contents = contents(module)?;
        let run = |&id: &GlobalId| Pipeline::new(self, module, id, watch).run();
        let outcomes: Vec<Outcome> = match &contents.functions[..] {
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
            None => join(&functions, &data, &self.subtarget, os)
                .map_err(|error| at_its_symbol(&error, module))?,
        };
        let instructions = functions.iter().map(Finished::instructions).sum();
        Ok(Compiled { assembly, instructions, stats: stats.into_iter().sum() })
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
    pub fn select_then_allocate(
        &self,
        module: &Module,
        id: GlobalId,
    ) -> Option<impl Fn() -> Option<usize>> {
        let watch = Watch::default();
        let selected = Pipeline::new(self, module, id, &watch).selected().ok()?;
        Some(move || {
            let allocated = Pipeline::new(self, module, id, &watch).allocated(&selected, true);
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

impl Os {
    /// The runtime that a triple names, if we compile for it. One that names none means HSA.
    pub fn of_triple(triple: &str) -> Option<Os> {
        let mut fields = triple.split('-');
        match (fields.next(), fields.nth(1)) {
            (Some("amdgcn"), Some("amdpal")) => Some(Os::Pal),
            (Some("amdgcn"), None | Some("" | "amdhsa" | "unknown")) => Some(Os::Hsa),
            _ => None,
        }
    }
}
