//! The whole back end: a module in, assembly out.

use eggfold_engine::egraph::{Graph, Id, Settings, Stats};
use eggfold_engine::inspect::Times;
use eggfold_engine::ir::{GlobalId, Module, Position};
use eggfold_engine::op::Flags;
use eggfold_engine::rule::{RuleFilter, RuleSet, RuleSetError};
use rayon::prelude::*;

use crate::abi::{Description, Input, Kind, Layout, Os};
use crate::emit::{Finished, finish, join};
use crate::machine::allocate::{Shortage, allocate};
use crate::machine::{Bank, dead_code, narrowing, redundant_copies, schedule, sdwa, tidy, vcc};
use crate::mir::Function;
use crate::prepare::{Unsupported, contents, prepare};
use crate::select::driver::{Adjustment, Selected, select};
use crate::subtarget::{Feature, Subtarget};
use crate::translate::translate;
use crate::verify::verify;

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
    fn new(cause: impl ToString, position: Position) -> CompileError {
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
    rules: RuleSet,
    settings: Settings,
    os: Option<Os>,
    assumed: Flags,
    adjustment: Option<Box<Adjustment>>,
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
        let named = |&id: &GlobalId| {
            self.function(module, id).map_err(|error| {
                let position = if error.position == Position::UNKNOWN {
                    module[id].position
                } else {
                    error.position
                };
                CompileError::new(
                    format!("in `@{}` for {}: {error}", module[id].name, self.subtarget.name()),
                    position,
                )
            })
        };
        let results: Vec<_> = match &contents.functions[..] {
            [only] => vec![named(only)],
            all => all.par_iter().with_max_len(1).map(named).collect(),
        };
        let (functions, stats): (Vec<Finished>, Vec<Stats>) =
            results.into_iter().collect::<Result<_, _>>()?;
        let data: Vec<_> = contents.data.into_iter().map(|(_, data)| data).collect();
        let assembly = join(&functions, &data, &self.subtarget, os)
            .map_err(|error| CompileError::new(error, Position::UNKNOWN))?;
        let instructions = functions.iter().map(Finished::instructions).sum();
        Ok(Compiled { assembly, instructions, stats: stats.into_iter().sum() })
    }

    fn selected(
        &self,
        module: &Module,
        id: GlobalId,
        times: &mut Times,
    ) -> Result<Selected, CompileError> {
        let prepared =
            times.measure("preparation", || prepare(module, id, &self.subtarget, self.assumed))?;
        select(prepared, &self.subtarget, &self.rules, self.settings, self.adjustment.as_deref())
            .map_err(|error| CompileError::new(&error, error.position))
    }

    /// For benchmarks: selects a function, and gives a closure that translates, schedules and
    /// allocates it and counts its blocks.
    #[doc(hidden)]
    pub fn select_then_allocate(
        &self,
        module: &Module,
        id: GlobalId,
    ) -> Result<impl Fn() -> Option<usize>, CompileError> {
        let selected = self.selected(module, id, &mut Times::default())?;
        Ok(move || {
            self.machine_code(module, &selected, true)
                .ok()
                .map(|(function, _)| function.blocks.len())
        })
    }

    fn function(&self, module: &Module, id: GlobalId) -> Result<(Finished, Stats), CompileError> {
        let mut times = Times::default();
        let mut selected = self.selected(module, id, &mut times)?;
        times += &selected.stats.times;
        let has_frame =
            selected.prepared.description.scratch_bytes > 0 || selected.touches_private_memory();
        let allocated = times.measure("scheduling and allocation", || {
            match self.machine_code(module, &selected, has_frame) {
                Err(Shortage::NeedsScratch) => self.machine_code(module, &selected, true),
                other => other,
            }
        });
        let (function, description) = allocated.map_err(|shortage| {
            let bank =
                if shortage == Shortage::Registers(Bank::Scalar) { "SGPRs" } else { "VGPRs" };
            CompileError::new(
                format!("it needs more {bank} than this kind of function can have or spill"),
                Position::UNKNOWN,
            )
        })?;
        if matches!(description.kind, Kind::Shader(_)) && has_frame {
            return Err(CompileError::new(
                "scratch memory in a shader is not supported",
                Position::UNKNOWN,
            ));
        }
        let finished = times
            .measure("emission", || finish(function, &description, &self.subtarget))
            .map_err(|error| CompileError::new(error, Position::UNKNOWN))?;
        selected.stats.times = times;
        Ok((finished, selected.stats.of_function(&module[id].name)))
    }

    fn machine_code(
        &self,
        module: &Module,
        selected: &Selected,
        has_scratch: bool,
    ) -> Result<(Function, Description), Shortage> {
        let subtarget = &self.subtarget;
        let mut description = selected.prepared.description.clone();
        if has_scratch
            && description.kind == Kind::Kernel
            && !subtarget.has(Feature::ArchitectedFlatScratch)
        {
            description.inputs.insert(Input::PrivateSegmentBuffer);
        }
        let layout = Layout::new(description.inputs, subtarget);
        let mut code = translate(selected, &layout, subtarget);
        let symbols = selected.prepared.symbols.iter();
        code.function.symbols = symbols.map(|&symbol| module[symbol].name.to_string()).collect();
        debug_assert_eq!(verify(&code.function, subtarget), Ok(()), "after translation");
        sdwa::fold(&mut code, subtarget);
        dead_code::remove(&mut code);
        schedule::schedule(
            &mut code,
            subtarget.vgpr_limit(description.max_workgroup_size),
            subtarget,
        );
        if vcc::pin(&mut code, subtarget) {
            dead_code::remove(&mut code);
        }
        debug_assert_eq!(verify(&code.function, subtarget), Ok(()), "before allocation");
        allocate(&mut code, &mut description, &layout, subtarget)?;
        tidy::tidy(&mut code.function);
        redundant_copies::remove(&mut code.function, subtarget);
        narrowing::shorten(&mut code.function, subtarget);
        Ok((code.function, description))
    }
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
