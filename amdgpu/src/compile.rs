//! The whole back end, as users see it.
//!
//! A [`Compiler`] takes a module, sends each of its functions through the pipeline, and gives the
//! assembly or the code object of them all.

mod mine;

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use eggfold_engine::codegen::{lower_bfloat, restore_calls};
use eggfold_engine::egraph::{
    Choices, EggRewrite, Experiment, FunctionGraph, Graph, Id, Iteration, Problem, Settings, Stats,
};
use eggfold_engine::ir::{GlobalId, Module, Position};
use eggfold_engine::op::Flags;
use eggfold_engine::rule::{RuleFilter, RuleSet, RuleSetError};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::emit::{EmitError, FileType, Finished, Joined, Strings, Summary, include_callees, join};
use crate::job::{CompileError, Job, Options};
use crate::lower::prepare::{address_slots, check_module, contents, is_lowered_by_name};
use crate::pipeline::{Halt, Outcome, Pipeline, Sizes, Watch};
use crate::target::abi::call_graph::CallGraph;
use crate::target::abi::{CodeObject, Os};
use crate::target::subtarget::Subtarget;

/// A compiled module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// Its assembly. It is empty if only a binary [file](Compiler::file_type) was asked for.
    pub assembly: String,
    object: Option<Vec<u8>>,
    /// How many instructions that has, not counting waits and nops.
    pub instructions: usize,
    /// The registers, memory, occupancy and loops of each function.
    pub summaries: Vec<Summary>,
    /// What the e-graphs did.
    pub stats: Stats,
    /// For the command line: how many instructions each stage left.
    #[doc(hidden)]
    pub sizes: Sizes,
}

impl Compiled {
    /// The file of the type that [was asked for](Compiler::file_type).
    pub fn bytes(&self) -> &[u8] {
        self.object.as_deref().unwrap_or(self.assembly.as_bytes())
    }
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
    options: Options,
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
            options: Options::default(),
        })
    }

    /// Sets how rules are applied.
    pub fn settings(mut self, settings: Settings) -> Compiler {
        self.options.rewriting.settings = settings;
        self
    }

    /// Sets the runtime, in place of the one that a module's triple names.
    pub fn os(self, os: Os) -> Compiler {
        Compiler { options: Options { os: Some(os), ..self.options }, ..self }
    }

    /// Sets what [`Compiled::bytes`] gives. It is assembly otherwise.
    ///
    /// ```
    /// # mod eggfold { pub use {eggfold_amdgpu as amdgpu, eggfold_engine::*}; }
    /// use eggfold::amdgpu::{Compiler, FileType, Subtarget};
    /// use eggfold::{rule::RuleFilter, text};
    ///
    /// let compiler = Compiler::new(Subtarget::new("gfx1100")?, &RuleFilter::new())?;
    /// let module = text::parse("define amdgpu_kernel void @k() {\n ret void\n}")?;
    /// let compiled = compiler.file_type(FileType::Loadable).compile(&module)?;
    /// assert!(compiled.bytes().starts_with(b"\x7fELF"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn file_type(mut self, file_type: FileType) -> Compiler {
        self.options.outputs.file_type = file_type;
        self
    }

    /// Fills in [`Compiled::assembly`] beside a binary file too.
    pub fn keep_assembly(mut self) -> Compiler {
        self.options.outputs.keeps_assembly = true;
        self
    }

    /// Sets the version of HSA's conventions for modules that have no flag for it.
    pub fn code_object_version(self, code_object: CodeObject) -> Compiler {
        Compiler { options: Options { code_object, ..self.options }, ..self }
    }

    /// Gives every float op these fast-math flags.
    pub fn assume(self, assumed: Flags) -> Compiler {
        Compiler { options: Options { assumed, ..self.options }, ..self }
    }

    /// Has selection minimize this cost. It is given each machine instruction with its built-in cost.
    pub fn adjust_cost(
        mut self,
        cost: impl Fn(&Graph, Id, u32) -> u32 + Send + Sync + 'static,
    ) -> Compiler {
        self.options.rewriting.adjustment = Some(Arc::new(cost));
        self
    }

    /// Adds plain egg rewrites, which are applied in each iteration, before legalization and selection.
    ///
    /// Each is a union that nothing proves: its sides must be equal, poison included.
    pub fn rewrites(self, rewrites: impl IntoIterator<Item = EggRewrite>) -> Compiler {
        self.change_experiment(|it| it.rewrites(rewrites))
    }

    /// Adds a hook, which sees each function's e-graph once it is loaded and after each iteration. It
    /// may change the e-graph, and it breaks to go on to legalization and selection.
    pub fn hook(
        self,
        hook: impl Fn(Iteration<'_>, &mut FunctionGraph<'_>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Compiler {
        self.change_experiment(|it| it.hook(hook))
    }

    /// Has this function choose the instructions of each e-graph. The classes that it leaves open get
    /// their cheapest. Choices that form a cycle or cannot be emitted are an error.
    ///
    /// ```
    /// # mod eggfold { pub use {eggfold_amdgpu as amdgpu, eggfold_engine::*}; }
    /// use eggfold::amdgpu::{Compiler, Subtarget};
    /// use eggfold::egraph::{Choices, Id, Problem};
    /// use eggfold::{rule::RuleFilter, text};
    ///
    /// fn always_multiply(problem: &Problem<'_>) -> Choices {
    ///     let (graph, mut choices) = (problem.graph, Choices::new());
    ///     for class in (0..graph.node_count()).map(Id::from) {
    ///         let is_product = |&to: &Id| graph.node(to).op().name() == "v_mul_lo_u32";
    ///         graph.refinements(class).filter(is_product).for_each(|to| choices.follow(class, to));
    ///     }
    ///     choices
    /// }
    ///
    /// let compiler = Compiler::new(Subtarget::new("gfx1100")?, &RuleFilter::new())?;
    /// let module = text::parse("define i32 @f(i32 %x) {\n %y = mul i32 %x, 5\n ret i32 %y\n}")?;
    /// assert!(!compiler.compile(&module)?.assembly.contains("v_mul_lo_u32"));
    /// let compiled = compiler.extractor(always_multiply).compile(&module)?;
    /// assert!(compiled.assembly.contains("v_mul_lo_u32"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn extractor(
        self,
        extractor: impl Fn(&Problem<'_>) -> Choices + Send + Sync + 'static,
    ) -> Compiler {
        self.change_experiment(|it| it.extractor(extractor))
    }

    fn change_experiment(mut self, change: impl FnOnce(Experiment) -> Experiment) -> Compiler {
        let experiment = &mut self.options.rewriting.experiment;
        *experiment = change(std::mem::take(experiment));
        self
    }

    /// For tests: runs the allocation checker in a release build too. A debug build always does.
    #[doc(hidden)]
    pub fn check_allocation(self) -> Compiler {
        Compiler { options: Options { checks_allocation: true, ..self.options }, ..self }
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
        let refused = check_module(module, &self.subtarget).err().map(|it| (None, it.into()));
        let mut errors = Vec::from_iter(refused);
        let module = &*lower_bfloat(module);
        let module = &*restore_calls(module, is_lowered_by_name);
        let with_earlier = |error: CompileError| {
            let errors = errors.iter().cloned().chain([(None, error.clone())]).collect();
            CompileError::all(errors, module, &self.subtarget).err().unwrap_or(error)
        };
        let graph = CallGraph::new(module);
        let contents = contents(module, &graph).map_err(|error| with_earlier(error.into()))?;
        let job = Job::new(module, graph, &contents.functions, self.subtarget, &self.options)
            .map_err(with_earlier)?;
        let rules = self.rules_for(&job)?;
        let run = |(id, subtarget): &(GlobalId, Subtarget)| {
            Pipeline::new(&job, rules, *id, subtarget, watch).run()
        };
        let outcomes: Vec<Outcome> = match &job.functions[..] {
            [only] => vec![run(only)],
            all => all.par_iter().with_max_len(1).map(run).collect(),
        };
        let (mut functions, mut stats, mut listings) = (Vec::new(), Vec::new(), String::new());
        let mut sizes = Sizes::default();
        for (outcome, &id) in outcomes.into_iter().zip(&contents.functions) {
            *printed += &outcome.printed;
            sizes.add(outcome.sizes);
            stats.push(outcome.stats);
            match outcome.result {
                Ok(finished) => functions.push(finished),
                Err(Halt::Stopped(listing)) => listings += &listing,
                Err(Halt::Short(shortage)) => errors.push((Some(id), shortage.into())),
                Err(Halt::Failed(error)) => errors.push((Some(id), error)),
            }
        }
        CompileError::all(errors, module, &self.subtarget)?;
        let is_foreign = |id: GlobalId| module[id].function().is_some_and(|it| it.body.is_none());
        let points_outside =
            module.global_ids().any(|id| is_foreign(id) && job.graph.is_addressed(id));
        include_callees(&mut functions, points_outside, &job.subtarget).map_err(
            |(index, error)| {
                CompileError::new(error, Position::UNKNOWN).within(
                    module,
                    contents.functions[index],
                    &self.subtarget,
                )
            },
        )?;
        let named: FxHashSet<&String> = functions.iter().flat_map(Finished::symbols).collect();
        let slots = address_slots(module, |name| named.contains(name));
        let data: Vec<_> = contents.data.into_iter().map(|(_, data)| data).chain(slots).collect();
        let strings =
            Strings { printf_formats: &contents.printf_formats, files: job.lines.files() };
        let outputs = self.options.outputs;
        let Joined { assembly, object } = match watch.stop_after {
            Some(_) => Joined { assembly: listings, object: None },
            None => join(&functions, &data, strings, &job.subtarget, job.platform, outputs)
                .map_err(|error| at_its_symbol(&error, module))?,
        };
        let instructions = functions.iter().map(Finished::instructions).sum();
        let summaries = functions.into_iter().map(|it| it.summary).collect();
        Ok(Compiled {
            assembly,
            object,
            instructions,
            summaries,
            stats: stats.into_iter().sum(),
            sizes,
        })
    }

    /// The rules for a job's wave size.
    fn rules_for(&self, job: &Job<'_>) -> Result<&RuleSet, CompileError> {
        if job.subtarget.wave_size() == self.subtarget.wave_size() {
            return Ok(&self.rules);
        }
        let other =
            self.other_rules.get_or_init(|| RuleSet::for_subtarget(&job.subtarget, &self.filter));
        other.as_ref().map_err(|error| CompileError::new(error, Position::UNKNOWN))
    }

    /// For benchmarks: selects a function, and gives a closure that translates, schedules and
    /// allocates it and counts its blocks.
    #[doc(hidden)]
    pub fn select_then_allocate<'a>(
        &'a self,
        module: &'a Module,
        id: GlobalId,
    ) -> Option<impl Fn() -> Option<usize> + 'a> {
        let (watch, job) = (
            Watch::default(),
            Job::new(module, CallGraph::new(module), &[id], self.subtarget, &self.options).ok()?,
        );
        let (subtarget, rules) = (job.functions[0].1, self.rules_for(&job).ok()?);
        let selected = Pipeline::new(&job, rules, id, &subtarget, &watch).selected().ok()?;
        Some(move || {
            let allocated =
                Pipeline::new(&job, rules, id, &subtarget, &watch).allocated(&selected, true);
            allocated.ok().map(|(function, _)| function.blocks.len())
        })
    }
}

fn at_its_symbol(error: &EmitError, module: &Module) -> CompileError {
    let global = match error {
        EmitError::Name { name, .. } | EmitError::Link { name, .. } => module.find(name),
        _ => None,
    };
    CompileError::new(error, global.map_or(Position::UNKNOWN, |id| module[id].position))
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler").field("subtarget", &self.subtarget).finish_non_exhaustive()
    }
}
