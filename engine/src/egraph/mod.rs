//! The e-graph: loading a function, applying rules, extracting, and writing the result back.
//!
//! It takes a body and a set of rules, and gives the cheapest body that the rules lead to.

mod accesses;
mod addresses;
mod bisect;
mod build;
mod experiment;
mod explore;
mod extract;
pub(crate) mod fold;
mod instantiate;
mod intern;
mod interop;
mod joins;
mod load;
mod lower;
mod members;
mod motion;
mod nesting;
mod normalize;
mod optimize;
mod optimizer;
mod place;
mod rewrite;
mod settings;
mod stats;
#[cfg(test)]
mod tests;
mod trace;
mod wide;
mod write;

pub use bisect::Bisection;
pub use experiment::{Experiment, Iteration, Problem};
pub(crate) use explore::Sweep;
pub(crate) use extract::Failure;
pub use extract::{Choices, Cost, Extraction};
pub use interop::EggRewrite;
pub(crate) use load::Context;
pub use load::FunctionGraph;
pub use optimize::InstructionCount;
pub use optimizer::Optimizer;
pub(crate) use place::Freedom;
pub use settings::{Budget, Extractor, Level, Settings, Strategy};
pub use stats::Stats;

pub use crate::graph::{EGraph, Graph, Id, Node};
