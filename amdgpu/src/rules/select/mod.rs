//! Selection: the rules that offer machine instructions, and what each costs.
//!
//! A value narrower than its registers has arbitrary bits above it. An `i1` is a lane mask, in
//! which the bits of inactive lanes are arbitrary, except where [`scc`](crate::target::ops::pseudo::scc())
//! asks for the scalar condition code.

mod address;
mod compare;
mod control;
mod conversion;
mod dot;
mod fields;
mod float;
mod integer;
mod lanes;
mod logic;
mod masks;
pub(crate) mod matrix;
pub(crate) mod memory;
mod mixed;
mod narrow_float;
mod packed;
mod registers;
mod scalar_float;
mod shift;
mod short;
mod wide;
