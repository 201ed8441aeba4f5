//! The memory model: how data is laid out, how accesses are ordered, and what may move past them.
//!
//! It takes layout strings, the names of intrinsics and the effects of ops, and gives sizes,
//! alignments and permission to move. Instructions carry its types, so it lies below the IR.

mod access;
mod effects;
mod layout;
mod motion;
pub(crate) mod pointer;

pub use access::{Access, Align, Alloca, AtomicOp, CmpXchg, Ordering};
#[doc(hidden)]
pub use effects::{IntrinsicFamily, registry::INTRINSIC_FAMILIES};
pub use layout::DataLayout;
pub(crate) use motion::Fold;
