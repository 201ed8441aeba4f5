//! The AMDGPU back end and simulator of eggfold.

pub mod ops;

pub mod abi;
pub mod assembly;
mod bank;
mod combine;
mod compile;
pub mod emit;
mod flow;
pub mod interpret;
pub mod isa;
mod legalize;
mod machine;
pub mod mir;
mod model;
mod predicates;
pub mod prelude;
pub mod prepare;
mod select;
pub mod subtarget;
mod translate;
pub mod verify;

eggfold_engine::target!(subtarget::Subtarget, |subtarget, op| {
    isa::Opcode::of(op).is_none_or(|opcode| opcode.exists_on(subtarget))
});
pub mod simulator;
pub use compile::{CompileError, Compiled, Compiler};
pub use model::model;
