//! The IR, op semantics, rule language and e-graph of eggfold. It knows no target.
//!
//! Depend on the `eggfold` crate, which offers what is stable of this one.
//!
//! The modules are layers, and each imports only from those before it. `docs/architecture.md` gives
//! the order, and `tests/suite/layers.rs` enforces it.

// Values and ops.
mod keyword;
pub mod op;
pub mod op_prelude;
pub mod ops;
mod pattern;
pub mod semantics;
mod types;

// Programs.
pub mod cfg;
pub mod dialect;
pub mod ir;
pub mod memory;
pub mod text;
pub mod transform;
pub mod verify;

// Rewriting.
pub mod analysis;
pub mod codegen;
pub mod egraph;
mod folds;
pub mod graph;
pub mod prelude;
pub mod rule;
pub mod trace;

// Tools.
pub mod inspect;
pub mod interpret;
pub mod launch;
pub mod mine;
pub mod prove;
#[cfg(test)]
mod tests;
pub mod validate;

pub use egg;
#[doc(hidden)]
pub use linkme;
