//! What an experiment adds to the e-graph of each function: egg's rewrites, hooks and an extractor.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use egg::Id;

use super::extract::{Choices, Cost, cost_of};
use super::interop::EggRewrite;
use super::load::FunctionGraph;
use crate::graph::Graph;

type Hook = dyn Fn(Iteration<'_>, &mut FunctionGraph<'_>) -> ControlFlow<()> + Send + Sync;
type Chooser = dyn Fn(&Problem<'_>) -> Choices + Send + Sync;

/// Where saturation stands when a hook is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Iteration<'a> {
    /// The function's name.
    pub function: &'a str,
    /// How many e-graphs of the function came before this one.
    pub round: u32,
    /// How many iterations this e-graph has had; none when it has just been loaded.
    pub number: u32,
}

/// An e-graph that is ready for extraction.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The function's name.
    pub function: &'a str,
    /// How many e-graphs of the function came before this one.
    pub round: u32,
    /// Its nodes, classes and refinements.
    pub graph: &'a Graph,
    /// The classes that must be computed.
    pub roots: &'a [Id],
    pub(crate) cost: &'a dyn Cost,
}

impl Problem<'_> {
    /// The cost of a node without its operands, or `None` if it cannot be emitted.
    pub fn cost(&self, node: Id) -> Option<u32> {
        cost_of(self.graph, node, self.cost)
    }
}

/// The rewrites, hooks and extractor of one [`Optimizer`](super::Optimizer) or back end.
///
/// Those have methods of the same names. Only the author of a back end needs this type.
#[derive(Clone, Default)]
pub struct Experiment {
    rewrites: Vec<EggRewrite>,
    hooks: Vec<Arc<Hook>>,
    extractor: Option<Arc<Chooser>>,
}

impl Experiment {
    /// Adds plain egg rewrites, as [`Optimizer::rewrites`](super::Optimizer::rewrites) does.
    pub fn rewrites(mut self, rewrites: impl IntoIterator<Item = EggRewrite>) -> Experiment {
        self.rewrites.extend(rewrites);
        self
    }

    /// Adds a hook, as [`Optimizer::hook`](super::Optimizer::hook) does.
    pub fn hook(
        mut self,
        hook: impl Fn(Iteration<'_>, &mut FunctionGraph<'_>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Experiment {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// Sets the extractor, as [`Optimizer::extractor`](super::Optimizer::extractor) does.
    pub fn extractor(
        self,
        extractor: impl Fn(&Problem<'_>) -> Choices + Send + Sync + 'static,
    ) -> Experiment {
        Experiment { extractor: Some(Arc::new(extractor)), ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rewrites.is_empty() && self.hooks.is_empty() && self.extractor.is_none()
    }

    /// What its extractor chooses, if it has one.
    pub(crate) fn choose(&self, problem: &Problem<'_>) -> Option<Choices> {
        self.extractor.as_ref().map(|extractor| extractor(problem))
    }

    /// Iterates until nothing changes, the budget is spent or a hook breaks.
    pub(crate) fn saturate(&self, function: &str, round: u32, graph: &mut FunctionGraph<'_>) {
        for number in 0.. {
            let iteration = Iteration { function, round, number };
            if self.hooks.iter().any(|hook| hook(iteration, graph).is_break())
                || number == graph.rewriter.settings.budget.iterations
            {
                return;
            }
            if !self.rewrites.is_empty() {
                graph.apply(&self.rewrites);
            }
            if !graph.step() {
                return;
            }
        }
    }
}

impl fmt::Debug for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Experiment").finish_non_exhaustive()
    }
}
