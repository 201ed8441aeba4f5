//! LLVM IR in memory.

mod constant;
mod function;
mod types;

pub use constant::{Constant, TypedConstant};
pub use function::{Block, BlockId, Body, Kind, Notes, Operands, Value, ValueId};
pub use types::{Compound, Type, TypeKind, Types};

crate::index_type! {
    /// A variable or function of one module.
    pub GlobalId
}
