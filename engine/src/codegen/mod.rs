//! What any back end needs, and nothing else does.
//!
//! The passes take a function as it was read, and give one without calls, aggregates, vectors,
//! switches or irreducible loops. [`select_instructions`] takes that and a target's [`Selector`],
//! and gives a body of machine ops.

mod bfloat;
mod bulk_memory;
mod denormals;
mod dynamic_stack;
mod inline;
mod loop_form;
mod promote;
mod reducible;
mod restore;
mod scalarize;
mod select;
mod selection;
mod ssa;
mod switches;
mod tokens;
mod unroll;

pub use bfloat::lower_bfloat;
pub use denormals::flush_to_positive_zero;
pub(crate) use dynamic_stack::StackCall;
pub use inline::{expand_calls, expand_calls_except};
pub use loop_form::normalize_loops;
pub use promote::promote_allocas;
pub use restore::restore_calls;
pub use scalarize::{Leaf, leaves, scalarize};
pub(crate) use select::select_observed;
pub use select::{Selector, Unselected, select_instructions};
pub use selection::InstructionSelection;
pub use switches::lower_switches;
pub use tokens::drop_tokens;
pub use unroll::unroll_loops;

use rustc_hash::FxHashSet;

use crate::ir::{Body, Position};

/// A construct that cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} is not supported")]
#[non_exhaustive]
pub struct Unsupported {
    /// A noun phrase that names it.
    pub what: String,
    /// Where it was read.
    pub position: Position,
    /// The other constructs that the same pass could not compile.
    pub further: Vec<Unsupported>,
}

impl Unsupported {
    /// Refuses the construct that the noun phrase `what` names.
    pub fn new(what: impl Into<String>, position: Position) -> Unsupported {
        Unsupported { what: what.into(), position, further: Vec::new() }
    }

    /// Refuses all of these, each once, unless there are none.
    pub fn all(causes: impl IntoIterator<Item = Unsupported>) -> Result<(), Unsupported> {
        let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
        for mut cause in causes {
            let further = std::mem::take(&mut cause.further);
            all.extend(
                [cause].into_iter().chain(further).filter(|it| seen.insert(it.what.clone())),
            );
        }
        let mut all = all.into_iter();
        all.next().map_or(Ok(()), |first| Err(Unsupported { further: all.collect(), ..first }))
    }
}

/// Refuses a body that a pass has grown past [`Body::MAX_VALUES`]. `position` is where it got to.
#[inline]
fn check_size(body: &Body, position: Position) -> Result<(), Unsupported> {
    if body.values.len() <= Body::MAX_VALUES {
        return Ok(());
    }
    Err(Unsupported::new("a function that expands to over a million instructions", position))
}
