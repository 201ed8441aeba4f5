//! A configured `opt`.

use std::sync::Arc;

use super::optimize::optimize;
use super::settings::Settings;
use super::stats::Stats;
use crate::ir::Module;
use crate::rule::{RuleFilter, RuleSet, RuleSetError};

/// Rewrites modules with the generic rules. It can be shared between threads and used again.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::egraph::Optimizer;
/// use eggfold::rule::RuleFilter;
/// use eggfold::text::{parse, print};
///
/// let mut module = parse("define i8 @f(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}")?;
/// Optimizer::new(&RuleFilter::new())?.optimize(&mut module);
/// assert_eq!(print(&module), "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Optimizer {
    rules: Arc<RuleSet>,
    settings: Settings,
}

impl Optimizer {
    /// An optimizer with the rules that `filter` lets through.
    pub fn new(filter: &RuleFilter) -> Result<Optimizer, RuleSetError> {
        Ok(Optimizer { rules: RuleSet::generic(filter)?.into(), settings: Settings::default() })
    }

    /// Sets how rules are applied.
    pub fn settings(self, settings: Settings) -> Optimizer {
        Optimizer { settings, ..self }
    }

    /// Its rules.
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// Rewrites each function, in parallel on the current rayon pool.
    pub fn optimize(&self, module: &mut Module) -> Stats {
        let each = module.update_bodies(|module, id, function, body| {
            optimize(body, function.float_mode(), &self.rules, self.settings)
                .of_function(&module[id].name)
        });
        each.into_iter().sum()
    }
}
