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

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Level {
    /// Apply no exploratory rule
    #[value(name = "1")]
    O1,
    /// Explore once around the cheapest program
    #[default]
    #[value(name = "2")]
    O2,
    /// Explore further, for as long as that pays
    #[value(name = "3")]
    O3,
}

#[derive(clap::Args)]
pub(super) struct Search {
    /// How much time to trade for better code
    #[arg(
        help_heading = "Search",
        short = 'O',
        value_enum,
        default_value_t,
        overrides_with = "level"
    )]
    pub(super) level: Level,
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
        let level = match self.level {
            Level::O1 => egraph::Level::O1,
            Level::O2 => egraph::Level::O2,
            Level::O3 => egraph::Level::O3,
        };
        Settings::default().level(level).strategy(strategy).extractor(extractor).budget(budget)
    }
}
