//! Assembly text, written and read.

pub(crate) mod print;
pub(crate) mod read;
mod syntax;

pub use read::{Program, ReadError};
