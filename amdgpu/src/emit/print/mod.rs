//! Writes assembly. It takes machine code and the descriptions of functions and globals, and
//! appends their text to a string. It is on the hot path, and so avoids `fmt`.

mod data;
mod debug;
mod instruction;
mod matrix;
mod memory;
mod metadata;
pub(super) mod module;
pub(crate) mod text;

pub(crate) use instruction::Printer;
