//! What can be known of the results of the generic ops, and the questions that guards ask.
//!
//! Its transfer functions take the facts of a node's operands and give the node's own. Its
//! questions take matched values and give an answer, with a statement of it for the prover.

pub(crate) mod bounds;
mod float_class;
mod known_bits;
pub(crate) mod order;
pub(crate) mod pointers;
mod poison;
pub(crate) mod premises;
pub(crate) mod questions;
pub(crate) mod region;
pub(crate) mod relations;
mod substitution;

pub use float_class::may_fold_away;
pub(crate) use poison::is_npo;
