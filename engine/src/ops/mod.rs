//! The generic ops: LLVM's pure instructions and intrinsics, each with its meaning.
//!
//! Each is a function, for rules to call. Its name also has a constant `OP`, as in `add::OP`, which
//! is the [`Op`](crate::op::Op) of instructions and e-nodes.

mod aggregate;
mod bits;
mod cast;
mod choice;
mod float;
mod integer;
mod memory;
mod overflow;
pub(crate) mod typing;
mod vector;
mod writing;

/// The start of the module path of each generic op.
pub(crate) const MODULE: &str = module_path!();

pub use aggregate::*;
pub use bits::*;
pub use cast::*;
pub use choice::*;
pub use float::*;
pub use integer::*;
pub use memory::*;
pub use overflow::*;
pub use vector::*;
