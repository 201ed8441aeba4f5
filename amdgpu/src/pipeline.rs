//! The stages that one function goes through: from IR to the text or the bytes of its code.
//!
//! [`Stage`] is the one list of them, which the command line and the reported times read.
//! [`Pipeline`] runs them in that order, and keeps a listing of the code after those that are asked
//! for. A new pass is one row of the list and one call of [`Watcher::pass`].

use std::sync::LazyLock;

use eggfold_engine::egraph::Stats;
use eggfold_engine::ir::{Body, GlobalId, Position};
use eggfold_engine::rule::{Rule, RuleSet};
use eggfold_engine::trace::Times;

use crate::emit::read::inline;
use crate::emit::{EmitError, Finished, Outputs, Resources};
use crate::job::{CompileError, Job};
use crate::listing;
use crate::lower::prepare::{prepare, reference};
use crate::lower::select::{Selected, select};
use crate::lower::translate::translate;
use crate::lower::{lines, loops};
use crate::passes::allocate::{Shortage, allocate};
use crate::passes::make_concrete;
use crate::passes::{branches, calls, dual_issue, hazards, hints, waits};
use crate::passes::{dead_code, narrowing, pairs, redundant_copies, schedule, tidy, vcc};
use crate::target::abi::{Banks, Description, Input, Kind, Layout, Os};
use crate::target::mir::Function;
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::subtarget::{Feature, Subtarget};
use crate::verify::{Original, check_shape, verify, verify_allocated, verify_alone};

macro_rules! stages {
    ($($stage:ident $name:literal $job:literal,)*) => {
        /// A stage of the back end. Earlier stages compare as less.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Stage {
            $(#[doc = $job] $stage,)*
        }

        impl Stage {
            /// Every stage in order, with its name and what it does.
            pub const ALL: &[(Stage, &str, &str)] = &[$((Stage::$stage, $name, $job),)*];
        }
    };
}

stages! {
    Prepare "prepare" "Inlines calls, unrolls loops, splits vectors, and lowers pointers, arguments and memory",
    Loops "loops" "Steps addresses and products along with loop counters, and simplifies exit tests",
    Select "select" "Combines, legalizes and selects instructions in one e-graph",
    Translate "translate" "Makes machine code on virtual registers, with phis and `exec` spelled out",
    DeadCode "dead-code" "Removes instructions whose results are unused",
    Pairs "pairs" "Joins two float operations into one on a pair of registers",
    Schedule "schedule" "Orders each block so that a wave seldom waits",
    Vcc "vcc" "Puts masks in `vcc` for the instructions that can name no other register",
    Allocate "allocate" "Assigns physical registers, and spills",
    Tidy "tidy" "Removes the control flow that allocation has left without a purpose",
    RedundantCopies "redundant-copies" "Removes copies of what a register already holds",
    Narrowing "narrowing" "Lets comparisons narrow `exec` themselves",
    Sites "sites" "Writes out calls, and reads inline assembly",
    Encode "encode" "Expands traps and copies, chooses encodings, and verifies the code",
    Waits "waits" "Inserts waits for memory and exports",
    DualIssue "dual-issue" "Pairs vector instructions that can issue together",
    Hazards "hazards" "Inserts wait states and the remedies for errata",
    Hints "hints" "Marks clauses of loads, and instructions that need a recent result",
    FarBranches "far-branches" "Brings the targets of far branches within reach",
}

impl Stage {
    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        Stage::ALL[self as usize].1
    }
}

/// By stage: how many instructions there are after it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes([usize; Stage::ALL.len()]);

impl Sizes {
    /// Each stage's name with its count, in order.
    pub fn by_name(self) -> impl Iterator<Item = (&'static str, usize)> {
        Stage::ALL.iter().map(|row| row.1).zip(self.0)
    }

    pub(crate) fn add(&mut self, other: Sizes) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, size)| *sum += size);
    }
}

fn instruction_count(body: &Body) -> usize {
    body.blocks.iter().map(|block| block.instructions.len()).sum()
}

/// Which stages' code to show.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// The code is listed after each of these.
    pub print_after: Vec<Stage>,
    /// The listing after this one takes the place of the assembly.
    pub stop_after: Option<Stage>,
}

/// Why a function did not reach the end of the pipeline.
#[derive(Debug)]
pub(crate) enum Halt {
    /// It was asked to stop, and this is its listing.
    Stopped(String),
    Short(Shortage),
    Failed(CompileError),
}

impl From<EmitError> for Halt {
    fn from(error: EmitError) -> Halt {
        Halt::refusal(error)
    }
}

impl Halt {
    fn refusal(cause: impl ToString) -> Halt {
        Halt::Failed(CompileError::new(cause, Position::UNKNOWN))
    }
}

/// Times the stages of one function, and lists its code between them.
pub(crate) struct Watcher<'a> {
    watch: &'a Watch,
    name: &'a str,
    subtarget: &'a Subtarget,
    times: Times,
    sizes: Sizes,
    /// The listings that [`Watch::print_after`] asks for.
    printed: String,
}

impl<'a> Watcher<'a> {
    pub(crate) fn new(watch: &'a Watch, name: &'a str, subtarget: &'a Subtarget) -> Watcher<'a> {
        Watcher {
            watch,
            name,
            subtarget,
            times: Times::default(),
            sizes: Sizes::default(),
            printed: String::new(),
        }
    }

    fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        self.times.measure(stage.name(), work)
    }

    /// Ends a stage. The listing is made only if it is wanted.
    fn after(
        &mut self,
        stage: Stage,
        size: usize,
        listing: impl Fn() -> String,
    ) -> Result<(), Halt> {
        self.sizes.0[stage as usize] = size;
        let titled = || format!("; after {}\n{}\n", stage.name(), listing());
        if self.watch.print_after.contains(&stage) {
            self.printed += &titled();
        }
        if self.watch.stop_after == Some(stage) { Err(Halt::Stopped(titled())) } else { Ok(()) }
    }

    fn after_machine(&mut self, stage: Stage, function: &Function) -> Result<(), Halt> {
        let (name, subtarget) = (self.name, self.subtarget);
        let size = function.blocks.iter().map(|block| block.insts.len()).sum();
        self.after(stage, size, || listing::machine_code(name, function, subtarget))
    }

    /// Runs a stage that changes machine code in place and cannot fail.
    fn pass<Code: AsRef<Function>>(
        &mut self,
        stage: Stage,
        code: &mut Code,
        work: impl FnOnce(&mut Code),
    ) -> Result<(), Halt> {
        self.time(stage, || work(code));
        self.after_machine(stage, code.as_ref())
    }
}

impl AsRef<Function> for Function {
    fn as_ref(&self) -> &Function {
        self
    }
}

impl AsRef<Function> for VirtualFunction {
    fn as_ref(&self) -> &Function {
        &self.function
    }
}

/// What became of one function.
pub(crate) struct Outcome {
    pub(crate) result: Result<Finished, Halt>,
    pub(crate) stats: Stats,
    pub(crate) sizes: Sizes,
    /// The listings that [`Watch::print_after`] asks for, also if a later stage failed.
    pub(crate) printed: String,
}

/// One function on its way.
pub(crate) struct Pipeline<'a> {
    job: &'a Job<'a>,
    rules: &'a RuleSet,
    id: GlobalId,
    watcher: Watcher<'a>,
    stats: Stats,
}

impl<'a> Pipeline<'a> {
    /// `subtarget` is the job's, with the function's own features.
    pub(crate) fn new(
        job: &'a Job<'a>,
        rules: &'a RuleSet,
        id: GlobalId,
        subtarget: &'a Subtarget,
        watch: &'a Watch,
    ) -> Pipeline<'a> {
        let watcher = Watcher::new(watch, &job.module[id].name, subtarget);
        Pipeline { job, rules, id, watcher, stats: Stats::default() }
    }

    pub(crate) fn run(mut self) -> Outcome {
        let result = self.all_stages();
        let Watcher { name, times, sizes, printed, .. } = self.watcher;
        self.stats.times = times;
        Outcome { result, stats: self.stats.of_function(name), sizes, printed }
    }

    fn all_stages(&mut self) -> Result<Finished, Halt> {
        let selected = self.selected()?;
        let own = &selected.prepared.description;
        let has_frame =
            own.scratch_bytes > 0 || own.makes_calls() || selected.touches_private_memory();
        let allocated = match self.allocated(&selected, has_frame) {
            Err(Halt::Short(Shortage::NeedsScratch)) => self.allocated(&selected, true),
            other => other,
        };
        let (mut function, description) = allocated?;
        if matches!(description.kind, Kind::Shader(_)) && has_frame {
            return Err(Halt::refusal("scratch memory in a shader is not supported"));
        }
        let (sites, subtarget) = (&selected.prepared.sites, self.watcher.subtarget);
        let expanded = self.watcher.time(Stage::Sites, || {
            calls::expand(&mut function, &description, subtarget);
            inline::expand(&mut function, sites, subtarget, check_shape, verify_alone)
        });
        expanded.map_err(|it| Halt::Failed(CompileError::new(it.message, it.position)))?;
        self.watcher.after_machine(Stage::Sites, &function)?;
        finish(function, &description, self.job.options.outputs, &mut self.watcher)
    }

    /// The stages on IR.
    pub(crate) fn selected(&mut self) -> Result<Selected, Halt> {
        let Pipeline { job, rules, id, watcher, stats } = self;
        let Job { options, module, platform, .. } = **job;
        let assumed = options.assumed;
        let (name, subtarget) = (watcher.name, watcher.subtarget);
        let prepared = watcher.time(Stage::Prepare, || {
            prepare(module, &job.graph, *id, subtarget, platform, assumed)
        });
        let mut prepared = prepared.map_err(|error| Halt::Failed(error.into()))?;
        watcher.after(Stage::Prepare, instruction_count(&prepared.body), || {
            listing::ir(name, &prepared, module)
        })?;
        watcher.time(Stage::Loops, || loops::improve(&mut prepared));
        watcher.after(Stage::Loops, instruction_count(&prepared.body), || {
            listing::ir(name, &prepared, module)
        })?;
        let mut selected = select(prepared, name, subtarget, rules, &options.rewriting)
            .map_err(|error| Halt::Failed(CompileError::new(error.message, error.position)))?;
        *stats = std::mem::take(&mut selected.stats);
        // The e-graph times its own parts.
        watcher.times += &stats.times;
        watcher.after(Stage::Select, instruction_count(&selected.prepared.body), || {
            listing::ir(name, &selected.prepared, module)
        })?;
        Ok(selected)
    }

    /// The stages from translation to allocation, and the clean-up after it.
    pub(crate) fn allocated(
        &mut self,
        selected: &Selected,
        has_scratch: bool,
    ) -> Result<(Function, Description), Halt> {
        let listed = self.watcher.printed.len();
        let attempt = |this: &mut Self, reserve: u32| {
            this.watcher.printed.truncate(listed);
            this.allocated_with(selected, has_scratch, reserve)
        };
        let mut first = attempt(self, 0)?;
        if let Some(reserve) = first.allowance.reserve_after_spill().filter(|_| first.spills()) {
            first = attempt(self, reserve)?;
            if first.spills() && first.allowance.reserve_after_spill().is_some() {
                first = attempt(self, u32::MAX)?;
            }
        } else if let Ok((function, _)) = &first.result
            && let Some(reserve) = first.allowance.reserve_for_wave(function)
        {
            let listing = self.watcher.printed.clone();
            let second = attempt(self, reserve)?;
            match &second.result {
                Ok((function, _)) if !second.spills() && second.allowance.excess(function) == 0 => {
                    first = second
                }
                _ => self.watcher.printed = listing,
            }
        }
        first.result.map_err(Halt::Short)
    }

    /// The same, with a schedule that leaves `reserve` VGPRs alone.
    fn allocated_with(
        &mut self,
        selected: &Selected,
        has_scratch: bool,
        reserve: u32,
    ) -> Result<Attempt, Halt> {
        let (subtarget, watcher) = (self.watcher.subtarget, &mut self.watcher);
        let mut description = selected.prepared.description.clone();
        if has_scratch
            && description.kind == Kind::Kernel
            && !subtarget.has(Feature::ArchitectedFlatScratch)
        {
            if description.platform.os == Os::Pal {
                return Err(Halt::refusal("scratch memory under PAL is not supported"));
            }
            description.inputs.insert(Input::PrivateSegmentBuffer);
        }
        let layout = Layout::new(description.inputs, subtarget);
        let (body, start) = (&selected.prepared.body, self.job.module[self.id].position);
        let by_value;
        (description.lines, by_value) = lines::number(body, start, &self.job.lines);
        let code = &mut watcher
            .time(Stage::Translate, || translate(selected, &by_value, &layout, subtarget));
        let symbols = selected.prepared.symbols.iter();
        code.function.symbols = symbols.map(|&it| reference(&self.job.module[it])).collect();
        watcher.after_machine(Stage::Translate, &code.function)?;
        if cfg!(debug_assertions) || has_users_rules() {
            let blame = |error| Halt::refusal(format!("the selected code is wrong: {error}"));
            verify(&code.function, subtarget).map_err(blame)?;
        }

        watcher.pass(Stage::DeadCode, code, dead_code::remove)?;
        watcher.pass(Stage::Pairs, code, |code| {
            if pairs::join(code, subtarget) {
                dead_code::remove(code);
            }
        })?;
        let allowance = watcher
            .time(Stage::Schedule, || schedule::schedule(code, &description, subtarget, reserve));
        watcher.after_machine(Stage::Schedule, &code.function)?;
        watcher.pass(Stage::Vcc, code, |code| {
            if vcc::precolour(code, subtarget) {
                dead_code::remove(code);
            }
        })?;
        debug_assert_eq!(verify(&code.function, subtarget), Ok(()), "before allocation");

        let banks = Banks::new(&description, &layout, subtarget);
        if let Some(site) =
            selected.prepared.sites.iter().find(|site| site.names(banks[Bank::Scalar].reserved))
        {
            let message = "inline assembly may not name the stack pointer, the return address or the scratch resource";
            return Err(Halt::Failed(CompileError::new(message, site.position)));
        }
        let is_checked = cfg!(debug_assertions) || self.job.options.checks_allocation;
        let original = is_checked.then(|| Original::keep(code, &description));
        let spilled = watcher
            .time(Stage::Allocate, || allocate(code, &banks, &mut description, &layout, subtarget));
        let spilled = match spilled {
            Ok(spilled) => spilled,
            Err(shortage) => return Ok(Attempt { allowance, result: Err(shortage) }),
        };
        description.spilled = listing::names_at(self.job.module, &spilled);
        let function = &mut code.function;
        if let Some(original) = original {
            original.check(function, &banks, &description, subtarget).map_err(Halt::refusal)?;
        }
        watcher.after_machine(Stage::Allocate, function)?;

        watcher.pass(Stage::Tidy, function, tidy::tidy)?;
        watcher
            .pass(Stage::RedundantCopies, function, |it| redundant_copies::remove(it, subtarget))?;
        watcher.pass(Stage::Narrowing, function, |it| narrowing::shorten(it, subtarget))?;
        Ok(Attempt { allowance, result: Ok((std::mem::take(function), description)) })
    }
}

/// What one schedule came to.
struct Attempt {
    allowance: schedule::Allowance,
    result: Result<(Function, Description), Shortage>,
}

impl Attempt {
    fn spills(&self) -> bool {
        !self.result.as_ref().is_ok_and(|(_, description)| description.spilled.is_empty())
    }
}

/// Whether another crate has added rules. The passes rely on legal code, which those may not give.
fn has_users_rules() -> bool {
    static ANY: LazyLock<bool> = LazyLock::new(|| {
        let crate_of = |rule: &Rule| rule.module().split(':').next();
        let is_ours = |rule| matches!(crate_of(rule), Some("eggfold_engine" | "eggfold_amdgpu"));
        !Rule::all().iter().all(is_ours)
    });
    *ANY
}

/// The last stages, which turn a function whose registers are all physical into text or bytes.
pub(crate) fn finish(
    mut function: Function,
    description: &Description,
    outputs: Outputs,
    watcher: &mut Watcher<'_>,
) -> Result<Finished, Halt> {
    let (function, subtarget) = (&mut function, watcher.subtarget);
    let verdict = watcher.time(Stage::Encode, || {
        make_concrete(function, subtarget);
        verify_allocated(function, subtarget)
    });
    watcher.after_machine(Stage::Encode, function)?;
    verdict.map_err(Halt::refusal)?;
    let used = Resources::of(function, description, subtarget)?;
    let instructions = function.blocks.iter().map(|block| block.insts.len()).sum();
    watcher.pass(Stage::Waits, function, |it| waits::insert(it, description.kind, subtarget))?;
    watcher.pass(Stage::DualIssue, function, |it| dual_issue::pair(it, subtarget))?;
    watcher.pass(Stage::Hazards, function, |it| {
        hazards::insert(it, description.kind, subtarget);
        dual_issue::part_separated(it);
    })?;
    watcher.pass(Stage::Hints, function, |it| hints::insert(it, subtarget))?;
    watcher.pass(Stage::FarBranches, function, branches::shorten)?;
    let print = || Finished::new(function, description, used, instructions, outputs, subtarget);
    Ok(watcher.times.measure("printing", print)?)
}

impl From<Shortage> for CompileError {
    fn from(shortage: Shortage) -> CompileError {
        let bank = match shortage {
            Shortage::Registers(bank) => bank.name(),
            Shortage::NeedsScratch => Bank::Vector.name(),
        };
        let message = format!("it needs more {bank} than this kind of function can have or spill");
        CompileError::new(message, Position::UNKNOWN)
    }
}
