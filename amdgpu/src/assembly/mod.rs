//! Assembly text, written and read.

pub(crate) mod print;
mod syntax;

pub use print::listing;
