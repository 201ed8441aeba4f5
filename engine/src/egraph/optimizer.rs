//! A configured `opt`.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::addresses::Sizes;
use super::experiment::{Experiment, Iteration, Problem};
use super::extract::{Choices, Cost};
use super::interop::EggRewrite;
use super::load::{FunctionGraph, Surroundings};
use super::settings::{Settings, Strategy};
use super::stats::Stats;
use crate::ir::Module;
use crate::rule::{RuleFilter, RuleSet, RuleSetError};
use crate::semantics::Denormal;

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
    pub(super) settings: Settings,
    pub(super) cost: Option<Arc<dyn Cost + Send + Sync>>,
    pub(super) experiment: Experiment,
}

impl Optimizer {
    /// An optimizer with the rules that `filter` lets through.
    pub fn new(filter: &RuleFilter) -> Result<Optimizer, RuleSetError> {
        Ok(Optimizer {
            rules: RuleSet::generic(filter)?.into(),
            settings: Settings::default(),
            cost: None,
            experiment: Experiment::default(),
        })
    }

    /// Sets how rules are applied.
    pub fn settings(self, settings: Settings) -> Optimizer {
        Optimizer { settings, ..self }
    }

    /// Has the extractor minimize this cost, in place of [`InstructionCount`](super::InstructionCount).
    ///
    /// [`Strategy::Eager`] would settle choices by the built-in cost, so it becomes
    /// [`Strategy::Saturate`]. A function stays as it is if the cost refuses every way to compute it.
    ///
    /// ```
    /// # extern crate eggfold_engine as eggfold;
    /// use eggfold::egraph::{Graph, Id, Optimizer};
    /// use eggfold::{ops::shl, rule::RuleFilter, text};
    ///
    /// let dear_shifts = |graph: &Graph, id: Id| Some(if graph.node(id).op() == shl::OP { 9 } else { 1 });
    /// let mut module = text::parse("define i8 @f(i8 %x) {\n %y = mul i8 %x, 8\n ret i8 %y\n}")?;
    /// Optimizer::new(&RuleFilter::new())?.cost(dear_shifts).optimize(&mut module);
    /// assert!(text::print(&module).contains("mul i8 %x, 8"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cost(self, cost: impl Cost + Send + Sync + 'static) -> Optimizer {
        Optimizer { cost: Some(Arc::new(cost)), ..self }
    }

    /// Adds plain egg rewrites, which are applied in each iteration.
    ///
    /// Each is a union that nothing proves: its sides must be equal, poison included.
    pub fn rewrites(self, rewrites: impl IntoIterator<Item = EggRewrite>) -> Optimizer {
        Optimizer { experiment: self.experiment.rewrites(rewrites), ..self }
    }

    /// Adds a hook, which sees each e-graph once it is loaded and after each iteration. It may
    /// change the e-graph, and it breaks to go on to extraction.
    ///
    /// Under the default strategy most rules have fired by the end of loading. To watch them fire,
    /// choose [`Strategy::Saturate`].
    pub fn hook(
        self,
        hook: impl Fn(Iteration<'_>, &mut FunctionGraph<'_>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Optimizer {
        Optimizer { experiment: self.experiment.hook(hook), ..self }
    }

    /// Has this function choose the nodes of each e-graph. The classes that it leaves open get
    /// their cheapest node. A round is dropped if the choices form a cycle or cannot be emitted, or
    /// if they make the function dearer.
    pub fn extractor(
        self,
        extractor: impl Fn(&Problem<'_>) -> Choices + Send + Sync + 'static,
    ) -> Optimizer {
        Optimizer { experiment: self.experiment.extractor(extractor), ..self }
    }

    /// Its rules.
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// Rewrites each function, in parallel on the current rayon pool. The module must be valid, as
    /// a parsed one is; [`verify`](crate::verify::verify) checks one that was built in code.
    pub fn optimize(&self, module: &mut Module) -> Stats {
        let alignments = std::sync::OnceLock::new();
        let each = module.update_bodies(|module, id, function, body| {
            let (name, mode) = (&module[id].name, function.float_mode());
            // Rules are proved for flushing that keeps the sign, and may move a negation across it.
            if mode.has(Denormal::PositiveZero) {
                return Stats::default();
            }
            let sizes = &Sizes::new(module, &alignments);
            let surroundings = Surroundings { sizes, params: &function.params };
            self.optimize_body(name, body, mode, surroundings).of_function(name)
        });
        each.into_iter().sum()
    }

    pub(super) fn effective_settings(&self) -> Settings {
        match (self.settings.strategy, &self.cost) {
            (Strategy::Eager, Some(_)) => self.settings.strategy(Strategy::Saturate),
            _ => self.settings,
        }
    }
}

impl fmt::Debug for Optimizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Optimizer").field("settings", &self.settings).finish_non_exhaustive()
    }
}
