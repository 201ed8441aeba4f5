//! Records of what happened in an e-graph, which outlive it.
//!
//! They are plain data. The `egraph` layer fills them in, and `inspect` takes them and gives
//! explanations, drawings and reports.

mod attempt;
mod times;

pub(crate) use attempt::Use;
pub use attempt::{Attempt, Obstacle, Refusal};
pub use times::{StageTime, Times};

use crate::graph::Id;
use crate::ir::Position;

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
    /// A budget ran out, so some nodes may not have been matched.
    pub is_cut_short: bool,
}

impl Trace {
    /// The indices of each class's nodes, with the classes in order.
    pub(crate) fn classes(&self) -> std::collections::BTreeMap<Id, Vec<usize>> {
        let mut classes = std::collections::BTreeMap::<Id, Vec<usize>>::new();
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| classes.entry(node.class).or_default().push(index));
        classes
    }
}

/// How a result came to stand beside the node that it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// Their classes merged.
    Equal,
    /// It is a refinement that extraction may follow.
    Refines,
    /// It is a refinement that later users were given instead.
    Replaces,
}

/// Why an `equal` rule was applied in one direction only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weakening {
    /// A matched op has a flag that the arm does not name, so it is poison more often than the result.
    Flags,
    /// A part of the result was refined or frozen as it was built.
    Refined,
}

/// One rewrite on the way from an instruction to what it became.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The rule's name; `None` for constant folding and normal forms.
    pub rule: Option<&'static str>,
    /// The file and line of its arm.
    pub source: Option<(&'static str, u32)>,
    /// Whether the two sides are equal, or the second only refines the first.
    pub link: Link,
    /// Why that is only a refinement, if its rule is `equal`.
    pub weakening: Option<Weakening>,
    /// The term that it matched.
    pub from: String,
    /// The term that it made.
    pub to: String,
}

/// An instruction and the rewrites that the output owes to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Derivation {
    /// The instruction, as a term.
    pub instruction: String,
    /// Where it was read, or the instruction that it was made from.
    pub position: Position,
    /// The rewrites of it and of the terms that they made, in order.
    pub steps: Vec<Step>,
}
