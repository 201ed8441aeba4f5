//! Writes assembly. It takes machine code and the descriptions of functions and globals, and
//! appends their text to a string. It is on the hot path, and so avoids `fmt`.

pub(crate) mod data;
pub(crate) mod descriptor;
mod instruction;
mod memory;
pub(crate) mod metadata;
pub(crate) mod pal;
pub(crate) mod text;

pub(crate) use instruction::Printer;
