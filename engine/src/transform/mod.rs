//! Edits of whole bodies that are not local rewrites, for `opt` and for back ends alike.
//!
//! Each takes a body and changes it in place: it builds instructions, replaces values, removes dead
//! code or folds branches. The passes that only a back end needs are in `codegen`.

mod builder;
pub(crate) mod edit;
pub(crate) mod limbs;
pub(crate) mod simplify;
mod skeleton;

pub use builder::Builder;
pub use edit::{Substitution, compact, expand_each, remove_dead, rename_predecessors, use_counts};
pub use limbs::wide_literal;
pub use simplify::simplify_flow;
pub(crate) use skeleton::fold_skeleton;

/// The most aliases that are followed from one use. More than that may well be a circle.
pub(crate) const MOST_ALIASES: usize = 16;
