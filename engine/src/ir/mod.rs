//! LLVM IR in memory.

mod attribute;
mod call;
mod compound;
mod constant;
mod function;
mod global;
mod layout;
mod memory;
mod metadata;
mod module;
mod notes;
mod template;
mod types;
mod value;
pub(crate) mod verify;

pub use attribute::Attributes;
pub(crate) use attribute::{Attribute, CallAttributes};
#[doc(hidden)]
pub use call::registry::INTRINSIC_FAMILIES;
pub(crate) use call::{Bundle, Tail};
pub use call::{Call, Callee, Convention, IntrinsicFamily};
pub use compound::{Compound, Signature, Types};
pub use constant::{Constant, Expression, ExpressionKind, TypedConstant};
pub use function::{Block, BlockId, Body, ValueId};
pub use global::{Alias, Function, Global, GlobalKind, Linkage, Param, Variable, Visibility};
pub use layout::DataLayout;
pub use memory::{Access, Align, Alloca, AtomicOp, CmpXchg, Ordering};
pub use metadata::MetadataItem;
pub(crate) use metadata::Tuple;
pub use module::Module;
pub use notes::Position;
pub(crate) use notes::{Attachment, Metadata, Notes};
pub use template::{Other, Template};
pub use types::{Type, TypeKind};
pub use value::{Indices, Kind, Operands, Value};
pub use verify::{VerifyError, verify};

crate::index_type! {
    /// A variable or function of one module.
    pub GlobalId
}

/// Declares an enum with the keyword that writes each variant.
macro_rules! keyword_enum {
    ($(#[$meta:meta])* $visibility:vis $name:ident { $($(#[$first:meta])* $variant:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $visibility enum $name {
            $(#[doc = concat!("Written \"", $keyword, "\".")] $(#[$first])* $variant,)*
        }

        impl $name {
            /// How LLVM IR writes it.
            $visibility const fn keyword(self) -> &'static str {
                match self {
                    $($name::$variant => $keyword,)*
                }
            }

            /// What this keyword stands for.
            pub(crate) fn from_keyword(keyword: &str) -> Option<$name> {
                match keyword {
                    "" => None,
                    _ => [$($name::$variant),*].into_iter().find(|it| it.keyword() == keyword),
                }
            }
        }
    };
}
use keyword_enum;
