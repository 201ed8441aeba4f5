//! Legalization: rules that rewrite an op without an instruction into simpler ones.
//!
//! A result may hold generic ops, which are legalized or selected in turn. It carries no flags, so
//! nothing in an expansion is approximated a second time.

mod bfloat;
mod bit_counts;
mod constant_division;
mod conversion;
mod extremes;
mod float_division;
mod functions;
mod funnel;
mod half;
mod integer_division;
mod intrinsics;
mod magic;
mod overflow;
mod promotion;
mod quad;
mod segments;
mod square_root;
#[cfg(test)]
mod tests;

/// The denormals of either sign, as a mask of `llvm.is.fpclass`.
const DENORMAL: u16 = 0x090;
