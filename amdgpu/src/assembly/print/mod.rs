//! Writes assembly. It is on the hot path, and so avoids `fmt`.

pub(crate) mod data;
pub(crate) mod descriptor;
mod instruction;
mod memory;
pub(crate) mod metadata;
pub(crate) mod text;

pub(crate) use instruction::Printer;

use crate::mir::Function;
use crate::subtarget::Subtarget;

/// A function's blocks as text, for people. Virtual registers and pseudo instructions are shown.
pub fn listing(function: &Function, subtarget: &Subtarget) -> String {
    let mut printer = Printer::new("", &function.symbols, subtarget);
    printer.blocks(function);
    printer.out.0
}
