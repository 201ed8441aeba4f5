//! Passes over whole bodies that a back end needs before the e-graph. They know no target.

mod builder;
mod bulk_memory;
mod denormals;
mod dynamic_stack;
mod edit;
mod inline;
pub(crate) mod limbs;
mod loop_form;
mod overflow;
mod promote;
mod reducible;
mod scalarize;
mod simplify;
mod skeleton;
mod ssa;
mod switches;
#[cfg(test)]
mod tests;
mod tokens;

pub use builder::Builder;
pub use denormals::flush_to_positive_zero;
pub(crate) use dynamic_stack::StackCall;
pub use edit::{Substitution, compact, expand_each, remove_dead, rename_predecessors, use_counts};
pub use inline::expand_calls;
pub use limbs::wide_literal;
pub use loop_form::normalize_loops;
pub use promote::promote_allocas;
pub use scalarize::{Leaf, leaves, scalarize};
pub use simplify::simplify_flow;
pub(crate) use skeleton::fold_skeleton;
pub use switches::lower_switches;
pub use tokens::drop_tokens;

use crate::ir::Position;

/// The most aliases that are followed from one use. More than that may well be a circle.
pub(crate) const MOST_ALIASES: usize = 16;

/// A construct that cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} is not supported")]
#[non_exhaustive]
pub struct Unsupported {
    /// A noun phrase that names it.
    pub what: String,
    /// Where it was read.
    pub position: Position,
}

impl Unsupported {
    /// Refuses the construct that the noun phrase `what` names.
    pub fn new(what: impl Into<String>, position: Position) -> Unsupported {
        Unsupported { what: what.into(), position }
    }
}
