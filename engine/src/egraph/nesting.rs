//! Cuts off a user's legalization rule that keeps applying to its own results.
//!
//! Such a rule would use up the function's whole budget of nodes, and leave other ops without
//! instructions. This takes the nodes that each step of lowering adds, and says for each whether the
//! user's rules may still be applied to it. The built-in rules always are.

use egg::Id;

use super::load::FunctionGraph;

/// The longest chain in which a user's rule applies to what a user's rule has built.
const MOST_NESTED: u8 = 64;

#[derive(Default)]
pub(super) struct Nesting {
    /// By node: how many steps with a user's rule led to it. Missing entries are zero.
    depths: Vec<u8>,
    /// The first rule that reached the limit.
    runaway: Option<&'static str>,
}

impl Nesting {
    fn depth(&self, id: Id) -> u8 {
        self.depths.get(usize::from(id)).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn is_too_deep(&self, id: Id) -> bool {
        self.depth(id) >= MOST_NESTED
    }

    /// Records that lowering `id` has added the nodes in `added`, with a user's rule or without one.
    #[inline]
    pub(super) fn record(
        &mut self,
        id: Id,
        added: std::ops::Range<usize>,
        rule: Option<&'static str>,
    ) {
        let depth = self.depth(id) + u8::from(rule.is_some());
        if depth > 0 {
            self.depths.resize(added.start, 0);
            self.depths.resize(added.end, depth);
            self.runaway = self.runaway.or(rule.filter(|_| depth == MOST_NESTED));
        }
    }
}

impl FunctionGraph<'_> {
    /// A user's rule that was cut off while the function was lowered.
    pub(crate) fn runaway_rule(&self) -> Option<&'static str> {
        self.rewriter.nesting.runaway
    }
}
