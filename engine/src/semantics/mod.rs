//! What ops mean: the value domain, and the evaluation of one op under poison and its flags.

mod bits;
mod eval;
pub(crate) mod float;
mod integer;
pub(crate) mod primitive;
pub(crate) mod term;

pub use bits::{Bits, IntoBits};
pub use eval::{Choices, Eval, FirstChoice, FloatMode, Outcome, Scalar};
pub use integer::sign_extended;
pub use primitive::{RealFunction, Rounding};
