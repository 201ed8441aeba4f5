//! What happened in an e-graph, kept after it is gone: for explanations, drawings and reports.
//!
//! [`Settings::trace`](crate::egraph::Settings::trace) asks for a [`Trace`] of each e-graph, and
//! [`Stats::traces`](crate::egraph::Stats::traces) then holds them.

mod dot;
mod explanation;
mod json;
mod layout;
mod report;
mod svg;
mod times;

pub use explanation::{Attempt, Derivation, Step, Verdict};
pub use report::Report;
pub use times::Times;

use crate::egraph::Id;

/// An e-node, as drawings and exports show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TracedNode {
    /// Its op with its flags and type, or the value that it stands for.
    pub label: String,
    /// Its class.
    pub class: Id,
    /// The classes of its operands.
    pub operands: Vec<Id>,
    /// Its cost, if it can be emitted.
    pub cost: Option<u32>,
    /// Whether extraction chose it.
    pub is_extracted: bool,
}

/// The size of an e-graph after loading or after an iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Its nodes.
    pub nodes: usize,
    /// Its classes.
    pub classes: usize,
}

/// One e-graph, once it was extracted from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The name of its function.
    pub function: String,
    /// Every node, by id.
    pub nodes: Vec<TracedNode>,
    /// Each refinement edge: a class, and one that refines it.
    pub refinements: Vec<(Id, Id)>,
    /// The classes that the function needs.
    pub roots: Vec<Id>,
    /// How it grew.
    pub growth: Vec<Size>,
    /// What became of each instruction that a rule changed.
    pub derivations: Vec<Derivation>,
    /// How each rule fared whose pattern matched somewhere, by name.
    pub attempts: Vec<Attempt>,
}

impl Trace {
    /// The indices of each class's nodes, with the classes in order.
    fn classes(&self) -> std::collections::BTreeMap<Id, Vec<usize>> {
        let mut classes = std::collections::BTreeMap::<Id, Vec<usize>>::new();
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| classes.entry(node.class).or_default().push(index));
        classes
    }
}

/// Text as it may stand in HTML, SVG or an HTML label of DOT.
fn escaped(text: &str) -> impl std::fmt::Display {
    html_escape::encode_quoted_attribute(text)
}
