//! The options that every command that applies rules has.

use std::fmt::Write as _;
use std::io::Write as _;

use eggfold_engine::egraph::{Settings, Stats};
use eggfold_engine::rule::RuleFilter;

#[derive(clap::Args)]
pub(super) struct Filter {
    /// Turn off the rules that match, such as 'add_*' or 'select::*'
    #[arg(long, value_name = "GLOB")]
    disable_rule: Vec<String>,
    /// Turn off the combines that do not match
    #[arg(long, value_name = "GLOB")]
    only_rule: Vec<String>,
}

impl Filter {
    pub(super) fn build(&self) -> RuleFilter {
        let filter = self.disable_rule.iter().fold(RuleFilter::new(), |it, glob| it.disable(glob));
        self.only_rule.iter().fold(filter, |it, glob| it.only(glob))
    }
}

#[derive(clap::Args)]
pub(super) struct Rewriting {
    #[command(flatten)]
    pub(super) filter: Filter,
    /// Count nodes and rule firings, on standard error
    #[arg(long)]
    stats: bool,
}

impl Rewriting {
    pub(super) fn settings(&self) -> Settings {
        Settings::default().record(self.stats)
    }

    /// Prints the statistics, if they were asked for.
    pub(super) fn report(&self, stats: &Stats) {
        if !self.stats {
            return;
        }
        let totals = [
            ("e-graphs built", stats.rounds),
            ("instructions loaded", stats.instructions),
            ("e-nodes", stats.nodes),
            ("constants folded", stats.constants_folded),
            ("rule firings", stats.firings.values().sum()),
        ];
        let mut firings: Vec<_> = stats.firings.iter().collect();
        firings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut table = String::new();
        totals.iter().for_each(|(what, count)| _ = writeln!(table, "{count:>9} {what}"));
        firings.iter().for_each(|(rule, count)| _ = writeln!(table, "{count:>9}   {rule}"));
        std::io::stderr().write_all(table.as_bytes()).ok();
    }
}
