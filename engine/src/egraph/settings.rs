//! How far, and in what manner, rules are applied.

use super::Bisection;

/// What happens when an arm fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Each node is matched as it is added. A result that is plainly no worse replaces the node
    /// for later users; any other is kept beside it for extraction to weigh.
    #[default]
    Eager,
    /// Nodes are matched in iterations, and every result is kept beside its node.
    Saturate,
    /// The first arm that applies replaces the node, as in a classic combiner.
    Greedy,
}

/// How one node is chosen from each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extractor {
    /// The cheapest tree, which pays for a shared value at each use.
    Tree,
    /// Bottom-up, with the cost of a shared value split among its users.
    GreedyDag,
    /// `GreedyDag`, improved by changing one choice at a time while the exact total falls.
    #[default]
    LocalSearch,
    /// The cheapest of all, by branch and bound. Past 500 classes or 2^20 steps it keeps the best so
    /// far, which is no worse than `LocalSearch`; [`Stats::optimal`](super::Stats::optimal) tells.
    Exact,
    /// The costliest choice in each class. It must still be right, so this tests soundness.
    Worst,
    /// Any choice, from this seed. It too tests soundness.
    Random(u64),
}

/// How much time is traded for better code. No level gives a higher cost than the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// No exploratory rule fires.
    O1,
    /// Exploratory rules look once for something cheaper than what `O1` gives.
    #[default]
    O2,
    /// They go on, with larger budgets, from each cheaper program that they find.
    O3,
}

/// Counted limits. Reaching one gives correct, less optimized code, the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub(crate) growth: u32,
    pub(crate) iterations: u32,
    pub(crate) rounds: u32,
    pub(crate) firings: u64,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { growth: 16, iterations: 8, rounds: 6, firings: u64::MAX }
    }
}

impl Budget {
    /// Combines stop when the e-graph has this many nodes for each instruction.
    pub fn nodes_per_instruction(self, growth: u32) -> Budget {
        Budget { growth, ..self }
    }

    /// The most times that changed nodes are matched again in one e-graph.
    pub fn iterations(self, iterations: u32) -> Budget {
        Budget { iterations, ..self }
    }

    /// The most times that `opt` extracts and starts afresh.
    pub fn rounds(self, rounds: u32) -> Budget {
        Budget { rounds, ..self }
    }

    /// The most combines that fire in one e-graph.
    pub fn firings(self, firings: u64) -> Budget {
        Budget { firings, ..self }
    }
}

/// Everything about rewriting but the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub(crate) strategy: Strategy,
    pub(crate) extractor: Extractor,
    pub(crate) budget: Budget,
    pub(crate) level: Level,
    pub(crate) record: bool,
    pub(crate) trace: bool,
    pub(crate) bisection: Option<&'static Bisection>,
}

impl Settings {
    /// Applies only the combines that a bisection allows.
    #[doc(hidden)]
    pub fn bisect(self, bisection: &'static Bisection) -> Settings {
        Settings { bisection: Some(bisection), ..self }
    }

    /// Sets what happens when an arm fires.
    pub fn strategy(self, strategy: Strategy) -> Settings {
        Settings { strategy, ..self }
    }

    /// Sets how nodes are chosen.
    pub fn extractor(self, extractor: Extractor) -> Settings {
        Settings { extractor, ..self }
    }

    /// Sets how far exploratory rules search.
    pub fn level(self, level: Level) -> Settings {
        Settings { level, ..self }
    }

    /// Whether a function is rewritten again without the rules of other crates, to keep the cheaper
    /// result. An experiment wants to see what its own settings give.
    pub(crate) fn guards_against_loss(&self) -> bool {
        self.strategy == Strategy::Eager && self.seeks_cheapest() && self.bisection.is_none()
    }

    pub(crate) fn seeks_cheapest(&self) -> bool {
        !matches!(self.extractor, Extractor::Worst | Extractor::Random(_))
    }

    /// Sets the limits.
    pub fn budget(self, budget: Budget) -> Settings {
        Settings { budget, ..self }
    }

    /// Whether to record each firing, for statistics.
    pub fn record(self, record: bool) -> Settings {
        Settings { record: record || self.trace, ..self }
    }

    /// Whether to keep a [`Trace`](crate::trace::Trace) of each e-graph, which also records.
    pub fn trace(self, trace: bool) -> Settings {
        Settings { trace, record: self.record || trace, ..self }
    }
}
