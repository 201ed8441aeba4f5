//! LLVM IR as text. [`parse`] takes text and gives a verified module, or an error with its
//! position. [`print()`] takes a module and gives text that LLVM reads.
//!
//! ```
//! # extern crate eggfold_engine as eggfold;
//! use eggfold::text;
//!
//! let source = "define i8 @twice(i8 %x) {\n  %y = shl nuw i8 %x, 1\n  ret i8 %y\n}\n";
//! let module = text::parse(source)?;
//! assert_eq!(text::print(&module), source);
//!
//! let error = text::parse("define i8 @f() {\n  ret i8 %x\n}").unwrap_err();
//! assert_eq!(error.to_string(), "2:10: `%x` is not defined");
//! # Ok::<(), text::ParseError>(())
//! ```

mod assembly;
mod error;
mod escape;
mod lexer;
mod lines;
mod read;
mod write;

pub use assembly::InlineAssembly;
pub use error::{ParseError, line_and_column};
pub use escape::decode;
pub use lines::{SourceLine, SourceLines};
pub(crate) use read::op_named;
pub use read::{parse, parse_call};
pub(crate) use write::intrinsic_name;
pub use write::{Printer, print, print_constant};

pub use crate::ir::print_type;

/// The most bytes of one module's text.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// How deeply types and constants may nest.
pub const MAX_NESTING: u32 = 128;
/// The widest integer, which is LLVM's limit too.
pub const MAX_INT_BITS: u32 = 1 << 23;
/// The most lanes of a vector.
pub const MAX_VECTOR_LANES: u32 = 1 << 20;
/// The most instructions, constants, parameters and metadata nodes of one module, taken together.
pub const MAX_ITEMS: usize = 1 << 21;
/// The most functions, variables and aliases of one module.
pub const MAX_GLOBALS: usize = 1 << 18;
