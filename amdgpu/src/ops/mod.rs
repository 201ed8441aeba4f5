//! The ops of AMDGPU that are not machine instructions.

mod arithmetic;
mod halves;
mod intrinsics;
mod memory;
mod packed;
mod pairs;
pub(crate) mod pseudo;

pub use arithmetic::*;
pub use halves::*;
pub use intrinsics::*;
pub use memory::*;
pub use packed::*;
pub use pairs::*;
pub use pseudo::*;
