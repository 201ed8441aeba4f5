//! Extracts again from an e-graph that has grown, and never does worse than before.
//!
//! The earlier extraction is the incumbent. The classes are ranked so that its choices stay possible,
//! and a new extraction is made. The two then differ in separate parts of the function, and each part
//! is taken from whichever has it cheaper.

use egg::Id;

use super::{Cost, Extraction, Failure};
use crate::egraph::settings::Extractor;
use crate::graph::Graph;

impl Extraction {
    /// The e-graph may have gained nodes and edges, but no classes may have merged.
    pub(crate) fn improve(
        self,
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        extractor: Extractor,
    ) -> Result<Extraction, Failure> {
        // These test soundness, so they should get all that there is to choose from.
        if matches!(extractor, Extractor::Worst | Extractor::Random(_) | Extractor::Exact) {
            let fresh = Extraction::new(graph, roots, cost, extractor)?;
            let is_worse = extractor == Extractor::Exact && fresh.total_cost() > self.total_cost();
            if !is_worse {
                return Ok(fresh);
            }
        }
        let mut incumbent = vec![None; self.classes.len()];
        for class in self.classes().map(usize::from) {
            incumbent[class] = Some(self.chosen(class).way());
        }
        let extractor =
            if extractor == Extractor::Exact { Extractor::LocalSearch } else { extractor };
        let mut new = Extraction::empty(graph, self.prices);
        let roots = new.rank(graph, roots, cost, extractor, &incumbent)?;
        new.search(&roots, extractor);
        new.restore_cheaper_parts();
        new.count_references(&roots);
        new.resolve(graph);
        Ok(new)
    }

    /// Goes back to the incumbent in each part that has not become cheaper.
    fn restore_cheaper_parts(&mut self) {
        let sides = |class: usize| {
            let (required, class) = (self.required[class], &self.classes[class]);
            [required, (class.references > 0).then_some(class.chosen)]
        };
        let classes = self.order.iter().map(|&class| usize::from(class));
        let changed: Vec<usize> = classes.filter(|&it| sides(it)[0] != sides(it)[1]).collect();
        // A class that only one side needs is in the same part as its users.
        let mut parts = Parts((0..self.classes.len() as u32).collect());
        for &class in &changed {
            for choice in sides(class).into_iter().flatten() {
                let operands = self.choices[choice as usize].operands();
                let own = operands.filter(|&operand| sides(operand).contains(&None));
                own.for_each(|operand| parts.join(class, operand));
            }
        }
        let mut gains = vec![0i64; self.classes.len()];
        for &class in &changed {
            let cost = |choice: u32| i64::from(self.choices[choice as usize].cost);
            let [old, new] = sides(class).map(|side| side.map_or(0, cost));
            gains[parts.find(class)] += old - new;
        }
        for class in changed.into_iter().filter(|&class| gains[parts.find(class)] <= 0) {
            let chosen = &mut self.classes[class].chosen;
            *chosen = self.required[class].unwrap_or(*chosen);
        }
    }
}

/// A union-find forest over classes.
struct Parts(Vec<u32>);

impl Parts {
    fn find(&mut self, mut class: usize) -> usize {
        while self.0[class] as usize != class {
            self.0[class] = self.0[self.0[class] as usize];
            class = self.0[class] as usize;
        }
        class
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
