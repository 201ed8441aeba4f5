//! The ops of AMDGPU that are not machine instructions. They are the target's intrinsics, and the
//! intermediate ops that preparation and rules produce on the way from generic IR to instructions.

pub mod arithmetic;
pub mod buffer;
pub mod control;
pub(crate) mod copies;
pub mod dots;
pub mod fp8;
pub mod halves;
pub mod intrinsics;
pub mod matrix;
pub mod memory;
pub(crate) mod named;
pub mod packed;
pub mod pairs;
pub mod permutations;
pub mod pseudo;
pub(crate) mod segments;
pub mod trigonometry;

pub use arithmetic::*;
pub use buffer::*;
pub use control::*;
pub use dots::*;
pub use fp8::*;
pub use halves::*;
pub use intrinsics::*;
pub use matrix::*;
pub use memory::*;
pub use packed::*;
pub use pairs::*;
pub use permutations::*;
pub use pseudo::*;
pub use trigonometry::*;
