//! The AMDGPU back end and simulator of eggfold.

pub mod ops;

pub mod abi;
pub mod assembly;
mod bank;
mod combine;
pub mod emit;
pub mod interpret;
mod compile;
mod flow;
mod machine;
mod translate;
pub mod isa;
mod legalize;
pub mod mir;
mod predicates;
pub mod prelude;
pub mod prepare;
mod select;
pub mod subtarget;
pub mod verify;

eggfold_engine::target!(subtarget::Subtarget, |subtarget, op| {
    isa::Opcode::of(op).is_none_or(|opcode| opcode.exists_on(subtarget))
});
pub mod simulator;
pub use compile::{CompileError, Compiled, Compiler};
