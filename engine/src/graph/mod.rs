//! The e-graph as data: nodes, classes, refinement edges and facts.
//!
//! It takes nodes and unions, and gives what rules, guards and extraction read. It applies no rule:
//! the `egraph` layer does that.

mod facts;
pub(crate) mod float_class;
mod index;
mod memory;
mod node;
mod uniformity;

pub use egg::Id;
pub use facts::{Applied, Facts};
#[doc(hidden)]
pub use facts::{Transfer, registry::TRANSFERS};
pub(crate) use facts::{facts_of, low_bits};
pub(crate) use index::KnownLayout;
pub(crate) use index::Relation;
pub use index::{EGraph, Graph};
pub(crate) use memory::Source;
pub use node::Node;
pub(crate) use node::{Point, Slots, leaf, operand_list};
pub use uniformity::Uniformity;
