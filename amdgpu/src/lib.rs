//! The AMDGPU back end and simulator of eggfold.

pub mod ops;

pub mod abi;
pub mod assembly;
pub mod emit;
pub mod isa;
pub mod mir;
pub mod prepare;
pub mod subtarget;
pub mod verify;
