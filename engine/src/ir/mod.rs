//! LLVM IR in memory. The reader builds a [`Module`], passes change its bodies, and the printer
//! writes it back. What we do not model is kept as text, and is said to be *passed through*.

mod attribute;
mod call;
mod compound;
mod constant;
mod function;
mod global;
mod metadata;
mod module;
mod notes;
mod template;
mod type_name;
mod value;

pub use attribute::Attributes;
pub(crate) use attribute::{Attribute, CallAttributes};
pub(crate) use call::{Bundle, Tail};
pub use call::{Call, Callee, Convention};
pub use compound::{Compound, Member, Signature, Types};
pub use constant::{Constant, Expression, ExpressionKind, TypedConstant};
pub use function::{Block, BlockId, Body, ValueId};
pub use global::{Alias, Function, Global, GlobalKind, Linkage, Param, Variable, Visibility};
pub use metadata::MetadataItem;
pub(crate) use metadata::Tuple;
pub use module::{DefinedFunction, Module};
pub(crate) use notes::Unrolling;
pub(crate) use notes::{Attachment, Metadata, Notes};
pub use notes::{Bounds, Position};
pub(crate) use template::Operation;
pub use template::{Other, Template};
pub use type_name::print_type;
pub(crate) use type_name::{push_number, push_type, struct_body};
pub use value::{Indices, Kind, Operands, Value};

pub use crate::memory::{Access, Align, Alloca, AtomicOp, CmpXchg, DataLayout, Ordering};
pub use crate::types::{Type, TypeKind};

crate::index_type! {
    /// A variable or function of one module.
    pub GlobalId
}
