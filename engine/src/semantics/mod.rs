//! The values that the meanings of ops are written in.
//!
//! A [`Bits`] is a bit vector that is either known or a symbolic term. Its methods take such values
//! and give another, so one definition of an op serves both evaluation and proof.

mod bits;
pub(crate) mod float;
mod integer;
mod mode;
pub(crate) mod primitive;
pub(crate) mod term;

pub use bits::{Bits, IntoBits};
pub(crate) use float::fraction_bits;
pub(crate) use integer::sign_extended;
pub use mode::{Denormal, Denormals, FloatMode};
pub use primitive::{RealFunction, Rounding};
