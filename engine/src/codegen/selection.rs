//! Instruction selection as a target asks for it: options first, then one body at a time.

use super::{Selector, Unselected, select_instructions};
use crate::cfg::{Cfg, Loops};
use crate::egraph::{Settings, Stats};
use crate::ir::Body;
use crate::rule::RuleSet;

/// Replaces every op of a function by machine ops.
#[derive(Clone, Copy)]
#[must_use]
pub struct InstructionSelection<'a> {
    selector: &'a dyn Selector,
    rules: &'a RuleSet,
    settings: Settings,
}

impl<'a> InstructionSelection<'a> {
    /// Selection by a target's rules and costs, with the default settings.
    pub fn new(selector: &'a dyn Selector, rules: &'a RuleSet) -> InstructionSelection<'a> {
        InstructionSelection { selector, rules, settings: Settings::default() }
    }

    /// Sets how rules are applied.
    pub fn settings(self, settings: Settings) -> InstructionSelection<'a> {
        InstructionSelection { settings, ..self }
    }

    /// Selects a body in place. Its instructions that are not ops keep their ids.
    ///
    /// A target that has the body's [`Cfg`] and [`Loops`] at hand can call [`select_instructions`].
    pub fn run(&self, body: &mut Body) -> Result<Stats, Unselected> {
        let cfg = Cfg::new(body);
        let loops = Loops::new(body, &cfg);
        select_instructions(body, &cfg, &loops, self.selector, self.rules, self.settings)
    }
}

impl std::fmt::Debug for InstructionSelection<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("InstructionSelection").finish_non_exhaustive()
    }
}
