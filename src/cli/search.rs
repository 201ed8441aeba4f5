//! The options that say how far, and in what manner, rules are applied.

use eggfold_engine::egraph::{self, Budget, Settings};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Strategy {
    /// Match each node as it is added, and replace it at once by a result that is no worse
    #[default]
    Eager,
    /// Match in iterations, and keep every result
    Saturate,
    /// Let the first arm that applies replace the node
    Greedy,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Extractor {
    /// The cheapest tree
    Tree,
    /// Bottom-up, splitting the cost of shared values
    GreedyDag,
    /// That, improved one choice at a time
    #[default]
    LocalSearch,
    /// The cheapest of all, in a small graph
    Exact,
}

#[derive(clap::Args)]
pub(super) struct Search {
    /// What happens when an arm fires
    #[arg(help_heading = "Search", long, value_enum, default_value_t)]
    pub(super) strategy: Strategy,
    /// How nodes are chosen
    #[arg(help_heading = "Search", long, value_enum, default_value_t)]
    pub(super) extractor: Extractor,
    /// Stop combining at this many e-nodes for each instruction [default: 16]
    #[arg(help_heading = "Search", long, value_name = "N")]
    pub(super) budget: Option<u16>,
}

impl Search {
    pub(super) fn settings(&self) -> Settings {
        let strategy = match self.strategy {
            Strategy::Eager => egraph::Strategy::Eager,
            Strategy::Saturate => egraph::Strategy::Saturate,
            Strategy::Greedy => egraph::Strategy::Greedy,
        };
        let extractor = match self.extractor {
            Extractor::Tree => egraph::Extractor::Tree,
            Extractor::GreedyDag => egraph::Extractor::GreedyDag,
            Extractor::LocalSearch => egraph::Extractor::LocalSearch,
            Extractor::Exact => egraph::Extractor::Exact,
        };
        let budget = self
            .budget
            .into_iter()
            .fold(Budget::default(), |it, nodes| it.nodes_per_instruction(nodes.into()));
        Settings::default().strategy(strategy).extractor(extractor).budget(budget)
    }
}
