//! Writes assembly. It is on the hot path, and so avoids `fmt`.

pub(crate) mod data;
pub(crate) mod descriptor;
mod instruction;
mod memory;
pub(crate) mod metadata;
pub(crate) mod pal;
pub(crate) mod text;

pub(crate) use instruction::Printer;
