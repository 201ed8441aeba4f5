//! The cheapest extraction of a small e-graph, by branch and bound.

use smallvec::SmallVec;

use super::{Choice, Extraction, UNRANKED};

/// A larger e-graph is not searched. This bounds the depth of recursion too.
const MOST_CLASSES: usize = 500;
/// The search gives up after trying this many choices.
const MOST_STEPS: u32 = 1 << 20;

struct Search<'a> {
    extraction: &'a Extraction,
    /// By class: the least that it adds to a total, with the classes that nothing else can use.
    floors: Vec<u64>,
    chosen: Vec<Option<u32>>,
    /// The classes that the choices so far need, in the order in which they are decided.
    needed: Vec<usize>,
    is_needed: Vec<bool>,
    /// How many of the choices so far go against the ranks. Without one there is no cycle.
    upward: u32,
    best_cost: u64,
    best: Option<Vec<Option<u32>>>,
    steps: u32,
}

impl Extraction {
    /// Moves to the cheapest choices that the search finds, and says whether it saw them all.
    pub(super) fn search_exactly(&mut self, roots: &[usize]) -> bool {
        if self.order.len() > MOST_CLASSES {
            return false;
        }
        let mut search = Search {
            extraction: self,
            floors: self.floors(roots),
            chosen: vec![None; self.classes.len()],
            needed: Vec::new(),
            is_needed: vec![false; self.classes.len()],
            upward: 0,
            best_cost: self.total_cost(),
            best: None,
            steps: 0,
        };
        let bound = search.need(roots.iter().copied());
        search.decide(0, bound);
        let Search { best, steps, .. } = search;
        if let Some(chosen) = best {
            self.adopt(&chosen, roots);
        }
        steps < MOST_STEPS
    }

    /// The choices of a class whose operands can all be computed, whatever their ranks.
    fn possible_choices(&self, class: usize) -> impl Iterator<Item = u32> {
        let is_ranked = |operand: usize| self.classes[operand].rank != UNRANKED;
        let is_possible =
            move |&index: &u32| self.choices[index as usize].operands().all(is_ranked);
        self.classes[class].choices().filter(is_possible)
    }

    fn floors(&self, roots: &[usize]) -> Vec<u64> {
        let classes = || self.order.iter().map(|&class| usize::from(class));
        let choices = |class| self.possible_choices(class).map(|it| &self.choices[it as usize]);
        let (mut owners, mut is_shared) =
            (vec![None; self.classes.len()], vec![false; self.classes.len()]);
        roots.iter().for_each(|&root| is_shared[root] = true);
        for class in classes() {
            for operand in choices(class).flat_map(Choice::operands) {
                is_shared[operand] |= *owners[operand].get_or_insert(class) != class;
            }
        }
        // An operand that ranks higher still has a floor of zero, which is safe.
        let mut floors = vec![0; self.classes.len()];
        for class in classes() {
            let floor = |choice: &Choice| {
                let mut own: SmallVec<[usize; 4]> =
                    choice.operands().filter(|&it| !is_shared[it]).collect();
                own.sort_unstable();
                own.dedup();
                u64::from(choice.cost) + own.iter().map(|&operand| floors[operand]).sum::<u64>()
            };
            floors[class] = choices(class).map(floor).min().unwrap_or(0);
        }
        floors
    }

    /// Takes these choices, and orders their classes anew.
    fn adopt(&mut self, chosen: &[Option<u32>], roots: &[usize]) {
        for (class, &choice) in self.classes.iter_mut().zip(chosen) {
            (class.chosen, class.references, class.is_visited) = (choice.unwrap_or(0), 0, false);
        }
        self.order.clear();
        roots.iter().for_each(|&root| self.order_from(root));
        self.count_references(roots);
    }

    fn order_from(&mut self, class: usize) {
        if !std::mem::replace(&mut self.classes[class].is_visited, true) {
            let choice = *self.chosen(class);
            choice.operands().for_each(|operand| self.order_from(operand));
            self.order.push(class.into());
        }
    }
}

impl Search<'_> {
    /// Notes classes as needed, and gives the least that the new ones will cost.
    fn need(&mut self, classes: impl Iterator<Item = usize>) -> u64 {
        let known = self.needed.len();
        self.needed.extend(classes.filter(|&it| !std::mem::replace(&mut self.is_needed[it], true)));
        self.needed[known..].iter().map(|&class| self.floors[class]).sum()
    }

    /// Tries each choice for the needed classes from `next` on. No total can be below `bound`.
    fn decide(&mut self, next: usize, bound: u64) {
        let extraction = self.extraction;
        if bound >= self.best_cost {
            return;
        }
        let Some(&class) = self.needed.get(next) else {
            (self.best_cost, self.best) = (bound, Some(self.chosen.clone()));
            return;
        };
        let rank = |class: usize| extraction.classes[class].rank;
        for index in extraction.possible_choices(class) {
            if self.steps >= MOST_STEPS {
                return;
            }
            self.steps += 1;
            let (choice, known) = (&extraction.choices[index as usize], self.needed.len());
            let upward = u32::from(choice.operands().any(|operand| rank(operand) >= rank(class)));
            self.upward += upward;
            if self.upward == 0 || !self.leads_to(choice, class) {
                self.chosen[class] = Some(index);
                let added = u64::from(choice.cost) + self.need(choice.operands());
                self.decide(next + 1, bound + added - self.floors[class]);
                self.needed.drain(known..).for_each(|class| self.is_needed[class] = false);
                self.chosen[class] = None;
            }
            self.upward -= upward;
        }
    }

    /// Whether a choice depends on `class` through the choices so far.
    fn leads_to(&self, choice: &Choice, class: usize) -> bool {
        let mut is_seen = [false; MOST_CLASSES];
        let mut work: SmallVec<[usize; 16]> = choice.operands().collect();
        while let Some(at) = work.pop() {
            if at == class {
                return true;
            }
            let is_seen = &mut is_seen[self.extraction.classes[at].rank as usize];
            if let Some(index) = self.chosen[at].filter(|_| !std::mem::replace(is_seen, true)) {
                work.extend(self.extraction.choices[index as usize].operands());
            }
        }
        false
    }
}
