//! Proved rewrite rules, applied to LLVM IR by equality saturation.

pub mod cli;

pub use eggfold_amdgpu as amdgpu;
pub use eggfold_engine::*;
