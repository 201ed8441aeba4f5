//! The options that `compile` and `optimize` share. They come as the attributes of a Python object.

use eggfold::egraph::{Level, Settings};
use eggfold::rule::RuleFilter;
use pyo3::prelude::*;

use crate::error::Error;

#[derive(FromPyObject)]
pub(crate) struct Rewriting {
    opt_level: i64,
    disable_rules: Vec<String>,
    only_rules: Vec<String>,
}

impl Rewriting {
    pub(crate) fn filter(&self) -> RuleFilter {
        let filter = self.disable_rules.iter().fold(RuleFilter::new(), |it, glob| it.disable(glob));
        self.only_rules.iter().fold(filter, |it, glob| it.only(glob))
    }

    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        let level = match self.opt_level {
            1 => Level::O1,
            2 => Level::O2,
            3 => Level::O3,
            other => return Err(Error::argument(format!("opt_level is 1, 2 or 3, not {other}"))),
        };
        Ok(Settings::default().level(level))
    }
}
