//! The generic ops: LLVM's pure instructions and intrinsics, each with its meaning.

mod bits;
mod cast;
mod choice;
mod float;
mod integer;
mod overflow;
mod vector;

pub use bits::*;
pub use cast::*;
pub use choice::*;
pub use float::*;
pub use integer::*;
pub use overflow::*;
pub use vector::*;
