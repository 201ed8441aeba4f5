//! A strict simulator of wavefronts. It takes a program and a launch, and gives the buffers' final
//! contents and the counts of executed instructions, or a fault.
//!
//! It runs each wave as far as it can before the next, fills what nothing has written with garbage,
//! and faults where hardware would merely misbehave.

mod access;
mod control;
mod counters;
mod dispatch;
mod hazards;
mod lanes;
mod lds;
mod matrix;
mod meaning;
mod memory;
mod trap;
mod vector;
mod visibility;
mod wave;

use eggfold_engine::launch::{Launch, LaunchError, RunResult};

use crate::emit::read::{Program, ReadError};
use crate::verify::check_shape;
use control::Stop;
use dispatch::Dispatch;

/// A way in which code can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// It relies on a memory operation or an export that may be outstanding.
    MissingWait,
    /// It comes too soon after another instruction.
    MissingWaitState,
    /// Two waves race for an LDS location.
    MissingBarrier,
    /// It accesses memory that it was not given, or not in that way.
    BadAccess,
    /// It uses registers, LDS or scratch that the descriptor does not declare.
    BeyondDescriptor,
    /// It traps, or control leaves the code.
    Trap,
    /// It runs for too long.
    StepLimit,
    /// It does something that the simulator does not model.
    Unsupported,
}

/// What stopped a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Fault {
    /// Which rule was broken.
    pub kind: FaultKind,
    /// How.
    pub message: String,
    /// The byte offset of the instruction in the assembly or the ELF file.
    pub offset: usize,
    /// What the kernel had printed, such as the text of an assertion that failed.
    pub printed: String,
}

impl Fault {
    /// The offset is filled in by the loop that runs the wave.
    fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), offset: 0, printed: String::new() }
    }
}

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulateError {
    /// The launch does not fit the kernel.
    #[error(transparent)]
    Launch(#[from] LaunchError),
    /// The code is wrong.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// Runs kernels.
#[derive(Clone, Debug)]
pub struct Simulator {
    step_limit: u64,
}

impl Default for Simulator {
    fn default() -> Simulator {
        Simulator { step_limit: 1 << 26 }
    }
}

impl Simulator {
    /// A simulator that lets each workgroup take 2^26 steps.
    pub fn new() -> Simulator {
        Simulator::default()
    }

    /// Sets how many steps a workgroup may take; a whole launch may take 16 times as many. An
    /// instruction is one step, and a vector instruction one more for every four active lanes, so
    /// that steps keep in proportion to time.
    pub fn step_limit(self, step_limit: u64) -> Simulator {
        Simulator { step_limit }
    }

    /// Runs a launch to its end.
    pub fn run(&self, program: &Program, launch: &Launch) -> Result<RunResult, SimulateError> {
        let mut dispatch = Dispatch::new(program, launch)?;
        let mut launch_steps = self.step_limit.saturating_mul(16);
        for group in launch.groups() {
            let allowed = self.step_limit.min(launch_steps);
            let mut steps = 0;
            let mut waves = dispatch.start(group);
            // A wave that has ended no longer holds up a barrier.
            while !waves.is_empty() {
                let mut waiting = Vec::with_capacity(waves.len());
                for mut wave in waves {
                    wave.steps = steps;
                    let stop = dispatch.run(&mut wave, allowed)?;
                    steps = wave.steps;
                    waiting.extend((stop == Stop::Barrier).then_some(wave));
                }
                dispatch.lds.pass_barrier();
                for wave in &mut waiting {
                    let progress = wave.signalled.take().unwrap_or(wave.counters.progress);
                    dispatch.visibility.pass_barrier(wave.id, progress);
                }
                waves = waiting;
            }
            launch_steps = launch_steps.saturating_sub(steps);
        }
        Ok(dispatch.into_result())
    }
}

/// Bits that look like nothing in particular, and are the same in every run.
fn garbage(seed: u64) -> u32 {
    fastrand::Rng::with_seed(seed).u32(..)
}

fn garbage_bytes(seed: u64, length: usize) -> Vec<u8> {
    (seed << 24..).flat_map(|seed| garbage(seed).to_le_bytes()).take(length).collect()
}

impl Program {
    /// Reads a file, which names its chip in `.amdgcn_target`.
    pub fn parse(text: &str) -> Result<Program, ReadError> {
        Program::read(text, check_shape)
    }

    /// Reads an ELF file for HSA: a code object, or an object that needs no other.
    pub fn from_object(bytes: &[u8]) -> Result<Program, ReadError> {
        Program::read_object(bytes, memory::CODE_BASE, check_shape)
    }
}
