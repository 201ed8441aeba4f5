//! The ops of AMDGPU that are not machine instructions. They are the target's intrinsics, and the
//! intermediate ops that preparation and rules produce on the way from generic IR to instructions.

pub mod arithmetic;
pub mod halves;
pub mod intrinsics;
pub mod memory;
pub mod packed;
pub mod pairs;
pub mod pseudo;

pub use arithmetic::*;
pub use halves::*;
pub use intrinsics::*;
pub use memory::*;
pub use packed::*;
pub use pairs::*;
pub use pseudo::*;
