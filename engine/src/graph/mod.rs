//! The e-graph as data: nodes, classes, refinement edges and facts.
//!
//! It takes nodes and unions, and gives what rules, guards and extraction read. It applies no rule:
//! the `egraph` layer does that.

mod facts;
pub(crate) mod float_class;
mod index;
mod node;
mod uniformity;

pub use egg::Id;
pub(crate) use facts::low_bits;
pub use facts::{Applied, Facts};
#[doc(hidden)]
pub use facts::{Transfer, registry::TRANSFERS};
pub use index::{EGraph, Graph};
pub use node::Node;
pub(crate) use node::{Point, Slots, leaf, operand_list};
pub use uniformity::Uniformity;
