//! The e-graph: loading a function, applying rules, extracting, and writing the result back.

mod bisect;
mod extract;
pub(crate) mod fold;
mod graph;
mod instantiate;
mod interop;
mod load;
mod motion;
mod node;
mod normalize;
mod optimize;
mod optimizer;
mod place;
mod rewrite;
mod select;
mod settings;
mod stats;
#[cfg(test)]
mod tests;
mod trace;
mod write;

pub use bisect::Bisection;
pub use egg::Id;
pub use extract::{Cost, Extraction};
pub use graph::{EGraph, Graph, Level};
pub use interop::EggRewrite;
pub use load::FunctionGraph;
pub use node::Node;
pub(crate) use node::leaf;
pub use optimize::InstructionCount;
pub use optimizer::{Iteration, Optimizer};
pub use rewrite::Link;
pub use select::{Selector, Unselected, select_instructions};
pub use settings::{Budget, Extractor, Settings, Strategy};
pub use stats::Stats;
