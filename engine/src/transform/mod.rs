//! Passes over whole bodies that a back end needs before the e-graph. They know no target.

mod builder;
mod edit;
mod loop_form;
mod reducible;
mod simplify;
mod ssa;
mod switches;

pub use builder::Builder;
pub use edit::{Substitution, compact, remove_dead, rename_predecessors};
pub use loop_form::normalize_loops;
pub use simplify::simplify_flow;
pub use switches::lower_switches;
