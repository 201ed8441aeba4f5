//! The ops of AMDGPU that are not machine instructions.

mod halves;
mod intrinsics;
mod memory;

pub use halves::*;
pub use intrinsics::*;
pub use memory::*;
