//! The AMDGPU back end and simulator of eggfold.
//!
//! Depend on the `eggfold` crate, which offers what is stable of this one.

mod abi;
mod assembly;
mod bank;
mod combine;
mod compile;
mod emit;
mod flow;
mod interpret;
mod isa;
mod legalize;
mod listing;
mod machine;
mod mir;
mod model;
pub mod ops;
mod pipeline;
pub mod predicates;
pub mod prelude;
mod prepare;
mod select;
mod simulator;
mod subtarget;
mod target_features;
#[cfg(test)]
mod tests;
mod translate;
mod verify;

pub use abi::Os;
pub use assembly::{Program, ReadError};
pub use compile::{CompileError, Compiled, Compiler};
pub use interpret::Amdgcn;
pub use isa::table as instructions;
pub use model::model;
#[doc(hidden)]
pub use pipeline::{Stage, Watch};
pub use simulator::{Fault, FaultKind, SimulateError, Simulator};
pub use subtarget::{Feature, Generation, Subtarget, SubtargetError};

eggfold_engine::target!(Subtarget, |subtarget, op| {
    isa::Opcode::of(op).is_none_or(|opcode| opcode.exists_on(subtarget))
});
