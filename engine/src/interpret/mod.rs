//! An interpreter that knows poison, undef and undefined behaviour. It takes a module with a call
//! or a launch, and gives the result or the first undefined behaviour.
//!
//! The lanes of a wave keep together, so convergent ops have their meaning. What only a target
//! knows comes through [`Target`].
//!
//! ```
//! # extern crate eggfold_engine as eggfold;
//! use eggfold::interpret::Interpreter;
//! use eggfold::ir::Constant;
//! use eggfold::op::FirstChoice;
//!
//! let text = "define i8 @next(i8 %x) {\n %y = add nuw i8 %x, 1\n ret i8 %y\n}";
//! let module = eggfold::text::parse(text)?;
//! let (mut interpreter, next) = (Interpreter::new(&module), module.find("next").unwrap());
//! let mut call = |x| interpreter.call(next, &[Constant::Bits(x)], &mut FirstChoice);
//! assert_eq!(call(7)?, Constant::Bits(8));
//! assert_eq!(call(255)?, Constant::Poison);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod assembly;
mod builtin;
mod call;
mod cell;
mod compute;
mod constant;
mod dispatch;
mod error;
mod frame;
mod group;
mod host;
mod memory;
mod plan;
mod promise;
mod stack;
mod target;
mod transfer;
pub(crate) mod trial;
mod wave;
mod wide;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use cell::Cell;
pub(crate) use cell::{for_each_scalar, mask, scalar_types, width_of};
pub(crate) use compute::{is_computable, member_start};
pub use error::{RunError, RunErrorKind};
pub(crate) use memory::Byte;
pub(crate) use promise::Promises;
pub(crate) use target::NoTarget;
pub use target::{Dispatch, GroupLayout, Progress, Target, WaveOp};
pub use transfer::{Action, Transfer};

use crate::codegen::lower_bfloat;
use crate::ir::{Constant, GlobalId, Module};
use crate::launch::{Host, Launch, RunResult};
use crate::op::{Choices, FirstChoice};
use crate::semantics::FloatMode;
use error::Run;

/// Runs the functions of one module. It is cheap to make, and cheaper still to use again.
pub struct Interpreter<'a> {
    module: &'a Module,
    target: &'a dyn Target,
    step_limit: u64,
    checks_noundef: bool,
    plans: FxHashMap<GlobalId, Arc<plan::Plan>>,
}

impl<'a> Interpreter<'a> {
    /// How many steps a run may take, unless [`Interpreter::step_limit`] says otherwise.
    pub const DEFAULT_STEP_LIMIT: u64 = 400_000_000;

    /// An interpreter without a target: a wave has one lane, and only generic ops have meanings.
    pub fn new(module: &'a Module) -> Interpreter<'a> {
        Interpreter {
            module,
            target: &target::NoTarget,
            step_limit: Interpreter::DEFAULT_STEP_LIMIT,
            checks_noundef: true,
            plans: FxHashMap::default(),
        }
    }

    /// The same with a target.
    pub fn target(self, target: &'a dyn Target) -> Interpreter<'a> {
        Interpreter { target, plans: FxHashMap::default(), ..self }
    }

    /// The same with another limit. A step is one instruction on one scalar of one work-item.
    /// In a launch, an instruction takes four more for each wave.
    pub fn step_limit(self, step_limit: u64) -> Interpreter<'a> {
        Interpreter { step_limit, ..self }
    }

    /// The same, but told whether poison or undef in a `noundef` value stops a run, as it does at
    /// first. If not, the value flows on. Clang marks the arguments of every library function so,
    /// and real kernels break that in results which they then discard.
    pub fn check_noundef(self, checks_noundef: bool) -> Interpreter<'a> {
        Interpreter { checks_noundef, plans: FxHashMap::default(), ..self }
    }

    /// Calls a function in a single lane, with memory as the module initializes it.
    ///
    /// `choices` settles each use of undef, and whatever an op leaves open. A function without a
    /// result gives [`Constant::Zero`].
    pub fn call(
        &mut self,
        function: GlobalId,
        arguments: &[Constant],
        choices: &mut dyn Choices,
    ) -> Result<Constant, RunError> {
        self.machine(choices).call_alone(function, arguments).map_err(|error| *error)
    }

    /// Runs a kernel, always making the plainest choice.
    pub fn launch(&mut self, launch: &Launch) -> Result<RunResult, RunError> {
        self.launch_with(launch, &mut FirstChoice)
    }

    /// Runs a kernel. Workgroups run one after another, and their waves take turns.
    pub fn launch_with(
        &mut self,
        launch: &Launch,
        choices: &mut dyn Choices,
    ) -> Result<RunResult, RunError> {
        if let Cow::Owned(module) = &lower_bfloat(self.module) {
            let mut lowered = Interpreter { module, plans: FxHashMap::default(), ..*self };
            return lowered.machine(choices).launch(launch);
        }
        self.machine(choices).launch(launch)
    }

    fn machine<'m>(&'m mut self, choices: &'m mut dyn Choices) -> Machine<'m> {
        Machine {
            module: self.module,
            target: self.target,
            plans: &mut self.plans,
            choices,
            mode: FloatMode::default(),
            memory: memory::Memory::default(),
            globals: Vec::new(),
            segments: Vec::new(),
            host: None,
            group: [0; 3],
            group_memory: group::GroupMemory::default(),
            wave_size: 1,
            states: FxHashMap::default(),
            steps: 0,
            step_limit: self.step_limit,
            checks_noundef: self.checks_noundef,
            live_cells: 0,
            executed: None,
            outside: None,
        }
    }
}

/// The state of one run, apart from its waves.
struct Machine<'a> {
    module: &'a Module,
    target: &'a dyn Target,
    plans: &'a mut FxHashMap<GlobalId, Arc<plan::Plan>>,
    choices: &'a mut dyn Choices,
    /// That of the function that is running.
    mode: FloatMode,
    memory: memory::Memory,
    /// The address of each global.
    globals: Vec<Cell>,
    /// The address of each of the target's segments.
    segments: Vec<Cell>,
    /// The target's host, and the address of the memory that it shares.
    host: Option<(Box<dyn Host>, Cell)>,
    group: [u32; 3],
    group_memory: group::GroupMemory,
    wave_size: u32,
    /// The target's word for each wave that has one, by its workgroup and first work-item.
    states: FxHashMap<([u32; 3], u32), u64>,
    steps: u64,
    step_limit: u64,
    checks_noundef: bool,
    /// The size of all frames together.
    live_cells: usize,
    executed: Option<FxHashMap<&'a str, u64>>,
    /// In a trial, what stands in for the functions that have no body.
    outside: Option<trial::Outside>,
}

impl Machine<'_> {
    fn spend(&mut self, steps: u64) -> Run {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit {
            let limit = self.step_limit;
            return error::limit(format!("the run has not ended after {limit} steps"));
        }
        Ok(())
    }
}

/// The lanes in a mask, from the lowest.
fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
