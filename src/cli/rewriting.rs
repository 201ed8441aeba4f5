//! The options that every command that applies rules has.

use eggfold_engine::egraph::{Bisection, Settings};
use eggfold_engine::rule::RuleFilter;

use super::report::Reporting;
use super::search::{Search, Strategy};

#[derive(clap::Args)]
pub(super) struct Filter {
    /// Turn off the rules that match, such as 'fused_*' or 'select::*'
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
    #[command(flatten)]
    pub(super) reporting: Reporting,
    #[command(flatten)]
    search: Search,
    /// Apply only the first N combines, in one thread, and name the last of them
    #[arg(long, value_name = "N", value_parser = bisection)]
    bisect_limit: Option<&'static Bisection>,
}

fn bisection(limit: &str) -> Result<&'static Bisection, std::num::ParseIntError> {
    Ok(Box::leak(Box::new(Bisection::new(limit.parse()?))))
}

impl Rewriting {
    pub(super) fn settings(&self) -> Settings {
        // Naming the rules that loop takes a record of the firings.
        let is_greedy = matches!(self.search.strategy, Strategy::Greedy);
        let settings = self.reporting.recording(self.search.settings(), is_greedy);
        self.bisect_limit.map_or(settings, |bisection| settings.bisect(bisection))
    }
}
