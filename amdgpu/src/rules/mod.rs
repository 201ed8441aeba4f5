//! The rewrite rules of the back end, with the facts that they ask about and the costs that choose
//! among their results.
//!
//! Each rule is data that registers itself. [`lower::select`](crate::lower::select) applies them
//! all in one e-graph, and `eggfold verify` proves them against the [`model`].

pub(crate) mod bank;
mod combine;
pub(crate) mod cost;
mod legalize;
pub(crate) mod model;
pub mod predicates;
pub mod prelude;
pub(crate) mod select;
