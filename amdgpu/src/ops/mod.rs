//! The ops of AMDGPU that are not machine instructions.

mod arithmetic;
mod halves;
mod intrinsics;
mod memory;
mod packed;
pub(crate) mod pseudo;

pub use arithmetic::*;
pub use halves::*;
pub use intrinsics::*;
pub use memory::*;
pub use packed::*;
pub use pseudo::*;
