//! Takes a function of LLVM IR and gives machine code on virtual registers.
//!
//! [`prepare`] reduces the function to scalar ops without pointers or calls. [`flow`] plans how a
//! wave walks its blocks. [`select`] rewrites the ops into machine ops, and [`translate`] writes
//! those out as instructions, with the phis and the execution mask spelled out. [`legality`] keeps
//! selection to the machine ops that can be translated.

pub(crate) mod flow;
pub(crate) mod legality;
pub(crate) mod lines;
pub(crate) mod loops;
pub(crate) mod prepare;
pub(crate) mod select;
pub(crate) mod translate;
mod uniformity;
