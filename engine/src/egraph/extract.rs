//! Chooses one node, or one refinement, for each class that is needed, counting shared values once.

mod choices;
mod exact;
mod incumbent;
mod local_search;

use std::ops::Range;

use egg::Id;
use fastrand::Rng;
use rustc_hash::FxHashMap;

pub use self::choices::Choices;
use self::choices::Way;
use super::settings::Extractor;
use crate::graph::{Graph, Node, Slots};

/// The price of each node. A function or closure of the same form is one too.
pub trait Cost {
    /// The cost of the node with this id, without its operands; `None` if it cannot be emitted.
    /// Constants and inputs are free, and are not asked about. An op with several results is asked
    /// about once, and its results are not.
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32>;
}

impl<F: Fn(&Graph, Id) -> Option<u32>> Cost for F {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        self(graph, node)
    }
}

/// What extraction pays for any node.
#[inline]
pub(super) fn cost_of(graph: &Graph, id: Id, cost: &dyn Cost) -> Option<u32> {
    let node = graph.node(id);
    match node.holds() {
        Slots::Projection => cost.cost(graph, node.operands()[0]).map(|_| 0),
        _ if node.is_given() || node.is_operand_list() => Some(0),
        _ => cost.cost(graph, id),
    }
}

/// One way to compute a class.
#[derive(Clone, Copy)]
struct Choice {
    /// `None` follows a refinement, which is then the one operand.
    node: Option<Id>,
    cost: u32,
    arity: u8,
    /// Its operands rank below its class, so it closes no cycle.
    is_open: bool,
    /// Classes. Those beyond the arity are the one after the last, whose share is zero.
    operands: [u32; Node::SLOTS],
}

impl Choice {
    fn way(&self) -> Way {
        self.node.map_or(Way::Refinement((self.operands[0] as usize).into()), Way::Node)
    }

    #[inline]
    fn operands(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().take(self.arity.into()).map(|&class| class as usize)
    }

    /// Its cost with its part of what its operands cost, or [`UNKNOWN`] if one is not ranked yet.
    #[inline]
    fn estimate(&self, shares: &[u64]) -> u64 {
        let shares = self.operands.map(|operand| shares[operand as usize]);
        shares.into_iter().fold(u64::from(self.cost) * SCALE, u64::saturating_add)
    }
}

const UNRANKED: u32 = u32::MAX;
/// The share of a class that is not ranked, and the greatest of one that is.
const UNKNOWN: u64 = u64::MAX;
const MAX_SHARE: u64 = 1 << 60;

#[derive(Clone, Copy)]
struct Class {
    is_visited: bool,
    /// More than one of its choices is open.
    has_rivals: bool,
    first_choice: u32,
    choice_count: u32,
    chosen: u32,
    /// A class may only use those of lower rank, so no choice ever closes a cycle.
    rank: u32,
    /// The cost of the node that its choice is or leads to, as of its last estimate.
    own_cost: u32,
    /// How many roots and chosen nodes use it.
    references: u32,
}

impl Class {
    fn choices(&self) -> Range<u32> {
        self.first_choice..self.first_choice + self.choice_count
    }
}

/// The chosen way to compute each needed class.
pub struct Extraction {
    classes: Vec<Class>,
    /// By class: what a user is estimated to pay for it.
    shares: Vec<u64>,
    /// By class: the choice that must stay possible, that of an earlier extraction or of the user. It may be empty.
    required: Vec<Option<u32>>,
    choices: Vec<Choice>,
    /// The classes that can be computed, by rank.
    order: Vec<Id>,
    /// By class: the node that its choice leads to, if it is needed.
    nodes: Vec<Option<Id>>,
    /// The chosen nodes that are needed, operands first.
    needed_nodes: Vec<Id>,
    is_optimal: bool,
    /// By node: its cost, once that has been asked for.
    prices: Vec<Option<Option<u32>>>,
}

/// Why there is no extraction.
#[derive(Debug)]
pub(crate) enum Failure {
    /// These classes cannot be computed. Operands come first.
    Stuck(Vec<Id>),
    /// The choice that was given for this class is not one of its own, or cannot be emitted.
    Impossible(Id),
}

/// The classes that could not be computed at first, such as one whose choices all lead back into a cycle.
#[derive(Default)]
struct Waiting {
    /// Operands come first.
    all: Vec<Id>,
    by_operand: FxHashMap<Id, Vec<Id>>,
}

/// Estimates are fixed-point, so that a cost divides among its users.
const SCALE: u64 = 12;

impl Extraction {
    pub(crate) fn new(
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        extractor: Extractor,
    ) -> Result<Extraction, Failure> {
        let mut extraction = Extraction::empty(graph, Vec::new());
        let roots = extraction.rank(graph, roots, cost, extractor, &[])?;
        extraction.search(&roots, extractor);
        extraction.resolve(graph);
        Ok(extraction)
    }

    /// Takes the given choices, and the cheapest for the classes that they leave open.
    pub(crate) fn following(
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        choices: &Choices,
    ) -> Result<Extraction, Failure> {
        let mut extraction = Extraction::empty(graph, Vec::new());
        let by_class = choices.by_class(graph)?;
        let roots = extraction.rank(graph, roots, cost, Extractor::GreedyDag, &by_class)?;
        for (class, required) in extraction.classes.iter_mut().zip(&extraction.required) {
            class.chosen = required.unwrap_or(class.chosen);
        }
        extraction.count_references(&roots);
        extraction.resolve(graph);
        Ok(extraction)
    }

    fn empty(graph: &Graph, mut prices: Vec<Option<Option<u32>>>) -> Extraction {
        let unseen = Class {
            is_visited: false,
            has_rivals: false,
            first_choice: 0,
            choice_count: 0,
            chosen: 0,
            rank: UNRANKED,
            own_cost: 0,
            references: 0,
        };
        let count = graph.node_count();
        prices.resize(count, None);
        let mut shares = vec![UNKNOWN; count + 1];
        shares[count] = 0;
        Extraction {
            classes: vec![unseen; count],
            shares,
            required: Vec::new(),
            choices: Vec::with_capacity(count + count / 4),
            order: Vec::with_capacity(count),
            nodes: vec![None; count],
            needed_nodes: Vec::with_capacity(count / 2),
            is_optimal: false,
            prices,
        }
    }

    /// Ranks the classes that the roots may need, operands first, and makes a first choice for each. Gives the
    /// classes of the roots.
    fn rank(
        &mut self,
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        extractor: Extractor,
        required: &[Option<Way>],
    ) -> Result<Vec<usize>, Failure> {
        self.required.resize(if required.is_empty() { 0 } else { self.classes.len() }, None);
        let roots: Vec<usize> = roots.iter().map(|&root| graph.find(root).into()).collect();
        let mut stack: Vec<(u32, bool)> =
            roots.iter().rev().map(|&it| (it as u32, false)).collect();
        let mut waiting = Waiting::default();
        while let Some((class, is_leaving)) = stack.pop() {
            let (class, id, first) = (class as usize, Id::from(class as usize), self.choices.len());
            if !is_leaving {
                if std::mem::replace(&mut self.classes[class].is_visited, true) {
                    continue;
                }
                self.list_choices(graph, id, cost);
                if let Some(&Some(way)) = required.get(class) {
                    let offset = self.choices[first..].iter().position(|it| it.way() == way);
                    self.required[class] =
                        Some((first + offset.ok_or(Failure::Impossible(id))?) as u32);
                }
                stack.push((class as u32, true));
                for choice in &self.choices[first..] {
                    let new = choice.operands().filter(|&it| !self.classes[it].is_visited);
                    new.for_each(|operand| stack.push((operand as u32, false)));
                }
            } else if !self.choose(graph, id, extractor) {
                waiting.all.push(id);
                self.wait(id, &mut waiting);
            } else if !waiting.by_operand.is_empty() {
                self.wake(graph, id, extractor, &mut waiting);
            }
        }
        if roots.iter().any(|&root| self.classes[root].rank == UNRANKED) {
            waiting.all.retain(|&class| self.classes[usize::from(class)].rank == UNRANKED);
            return Err(Failure::Stuck(waiting.all));
        }
        Ok(roots)
    }

    /// Has a class that cannot be computed yet wait for an operand of each choice.
    fn wait(&self, id: Id, waiting: &mut Waiting) {
        for index in self.classes[usize::from(id)].choices() {
            let late =
                self.choices[index as usize].operands().find(|&it| self.shares[it] == UNKNOWN);
            let list = late.map(|late| waiting.by_operand.entry(late.into()).or_default());
            list.filter(|it| it.last() != Some(&id)).into_iter().for_each(|it| it.push(id));
        }
    }

    /// Tries again the classes that have waited for one that is now ranked, and in turn those that waited for them.
    fn wake(&mut self, graph: &Graph, ranked: Id, extractor: Extractor, waiting: &mut Waiting) {
        let Some(mut work) = waiting.by_operand.remove(&ranked) else { return };
        work.reverse();
        while let Some(id) = work.pop() {
            if self.classes[usize::from(id)].rank != UNRANKED {
                continue;
            } else if self.choose(graph, id, extractor) {
                work.extend(waiting.by_operand.remove(&id).into_iter().flatten().rev());
            } else {
                self.wait(id, waiting);
            }
        }
    }

    /// Improves on the first choices, as far as the extractor does.
    fn search(&mut self, roots: &[usize], extractor: Extractor) {
        self.count_references(roots);
        if matches!(extractor, Extractor::LocalSearch | Extractor::Exact) {
            self.choose_again();
            self.count_references(roots);
            self.search_locally();
        }
        if extractor == Extractor::Exact {
            self.is_optimal = self.search_exactly(roots);
        }
    }

    /// Counts how many roots and needed choices use each class.
    fn count_references(&mut self, roots: &[usize]) {
        self.classes.iter_mut().for_each(|class| class.references = 0);
        roots.iter().for_each(|&root| self.classes[root].references += 1);
        for &class in self.order.iter().rev() {
            let Class { references, chosen, .. } = self.classes[usize::from(class)];
            if references > 0 {
                self.choices[chosen as usize]
                    .operands()
                    .for_each(|it| self.classes[it].references += 1);
            }
        }
    }

    /// Follows each chain of refinements once.
    fn resolve(&mut self, graph: &Graph) {
        for class in self.order.iter().map(|&class| usize::from(class)) {
            if self.classes[class].references > 0 {
                let Choice { node, operands, .. } = *self.chosen(class);
                self.nodes[class] = node.or_else(|| self.nodes[operands[0] as usize]);
                if let Some(id) = node.filter(|&id| !graph.node(id).is_operand_list()) {
                    self.needed_nodes.push(id);
                }
            }
        }
    }

    /// Older choices come first and win ties, so that code changes only for the better.
    #[inline]
    fn list_choices(&mut self, graph: &Graph, class: Id, cost: &dyn Cost) {
        let (first, unused) = (self.choices.len(), [self.classes.len() as u32; Node::SLOTS]);
        let (is_alone, number) = (graph.is_alone(class), |id: Id| usize::from(id) as u32);
        for id in graph.members(class).filter(|&id| is_alone || graph.is_in_scope(id)) {
            let price =
                self.prices[usize::from(id)].get_or_insert_with(|| cost_of(graph, id, cost));
            let Some(cost) = *price else { continue };
            let (mut operands, own) = (unused, graph.node(id).operands());
            operands
                .iter_mut()
                .zip(own)
                .for_each(|(to, &operand)| *to = number(graph.find(operand)));
            let arity = own.len() as u8;
            self.choices.push(Choice { node: Some(id), cost, arity, is_open: false, operands });
        }
        if !is_alone {
            self.choices[first..].sort_unstable_by_key(|choice| choice.node);
        }
        let first_edge = self.choices.len();
        for target in graph.refinements(class) {
            let mut operands = unused;
            operands[0] = number(target);
            self.choices.push(Choice { node: None, cost: 0, arity: 1, is_open: false, operands });
        }
        self.choices[first_edge..].reverse();
        let class = &mut self.classes[usize::from(class)];
        (class.first_choice, class.choice_count) =
            (first as u32, (self.choices.len() - first) as u32);
    }

    /// Makes a first choice for a class, if any of its choices can be computed yet.
    #[inline]
    fn choose(&mut self, graph: &Graph, id: Id, extractor: Extractor) -> bool {
        let (class, shares) = (usize::from(id), &self.shares[..]);
        let is_late = |index: u32| self.choices[index as usize].estimate(shares) == UNKNOWN;
        if self.required.get(class).copied().flatten().is_some_and(is_late) {
            return false;
        }
        let (mut best, mut open) = (None, 0);
        for index in self.classes[class].choices() {
            let choice = &mut self.choices[index as usize];
            let estimate = choice.estimate(shares);
            choice.is_open = estimate != UNKNOWN;
            if choice.is_open {
                let preference = match extractor {
                    Extractor::Worst => !estimate,
                    Extractor::Random(seed) => {
                        Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index)).u64(..)
                    }
                    _ => estimate,
                };
                if best.is_none_or(|(least, _, _)| preference < least) {
                    best = Some((preference, index, estimate));
                }
                open += 1;
            }
        }
        let Some((_, chosen, estimate)) = best else { return false };
        let users = if extractor == Extractor::Tree { 1 } else { graph.uses(id) };
        self.take_estimated(class, chosen, estimate, users);
        let class = &mut self.classes[class];
        (class.rank, class.has_rivals) = (self.order.len() as u32, open > 1);
        self.order.push(id);
        true
    }

    /// Chooses once more, now that the first choices show how often each class is really used.
    fn choose_again(&mut self) {
        for rank in 0..self.order.len() {
            let class = usize::from(self.order[rank]);
            let entry = self.classes[class];
            let priced = |index: u32| (self.choices[index as usize].estimate(&self.shares), index);
            let open = entry.choices().filter(|&index| self.choices[index as usize].is_open);
            let best = if entry.has_rivals { open.map(priced).min() } else { None };
            let (estimate, chosen) = best.unwrap_or_else(|| priced(entry.chosen));
            self.take_estimated(class, chosen, estimate, entry.references);
        }
    }

    /// Takes a choice, and works out what each of so many users is taken to pay for it.
    #[inline]
    fn take_estimated(&mut self, class: usize, chosen: u32, estimate: u64, users: u32) {
        let own_cost = match &self.choices[chosen as usize] {
            Choice { node: None, operands, .. } => self.classes[operands[0] as usize].own_cost,
            choice => choice.cost,
        };
        self.shares[class] = match users {
            0 | 1 => estimate.min(MAX_SHARE),
            _ => u64::from(own_cost) * SCALE / u64::from(users),
        };
        (self.classes[class].chosen, self.classes[class].own_cost) = (chosen, own_cost);
    }

    #[inline]
    fn chosen(&self, class: usize) -> &Choice {
        &self.choices[self.classes[class].chosen as usize]
    }

    /// Whether the exact extractor showed that nothing is cheaper.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }

    /// The node that computes a class, if the class is needed.
    #[inline]
    pub fn node(&self, graph: &Graph, class: Id) -> Option<Id> {
        *self.nodes.get(usize::from(graph.find(class)))?
    }

    /// Every class that is needed, operands first.
    pub(super) fn classes(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.order.iter().copied().filter(|&class| self.classes[usize::from(class)].references > 0)
    }

    /// Every chosen node that is needed, operands first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.needed_nodes.iter().copied()
    }

    /// The cost of all those nodes.
    pub fn total_cost(&self) -> u64 {
        self.classes().map(|class| u64::from(self.chosen(class.into()).cost)).sum()
    }
}
