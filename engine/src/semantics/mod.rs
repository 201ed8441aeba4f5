//! What ops mean: the value domain, and the evaluation of one op under poison and its flags.

mod bits;
mod eval;
pub(crate) mod float;
mod integer;
mod mode;
pub(crate) mod primitive;
pub(crate) mod term;

pub use bits::{Bits, IntoBits};
pub use eval::{Choices, Eval, FirstChoice, Outcome, Scalar};
pub use integer::sign_extended;
pub use mode::{Denormal, Denormals, FloatMode};
pub use primitive::{RealFunction, Rounding};
