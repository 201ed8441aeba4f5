//! The AMDGPU back end and simulator of eggfold.

pub mod ops;
