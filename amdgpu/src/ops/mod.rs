//! The ops of AMDGPU that are not machine instructions.

mod intrinsics;

pub use intrinsics::*;
