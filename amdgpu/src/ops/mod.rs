//! The ops of AMDGPU that are not machine instructions.

mod halves;
mod intrinsics;
mod memory;
mod packed;

pub use halves::*;
pub use intrinsics::*;
pub use memory::*;
pub use packed::*;
pub mod arithmetic;
pub mod pseudo;
