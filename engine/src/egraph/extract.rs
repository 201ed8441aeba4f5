//! Chooses one node, or one refinement, for each class that is needed, counting shared values once.

mod choices;
mod exact;
mod incumbent;
mod local_search;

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
    operands: [Id; Node::SLOTS],
}

impl Choice {
    fn way(&self) -> Way {
        self.node.map_or(Way::Refinement(self.operands[0]), Way::Node)
    }

    fn operands(&self) -> impl Iterator<Item = usize> {
        self.operands[..self.arity.into()].iter().map(|&id| usize::from(id))
    }
}

const UNRANKED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Class {
    is_visited: bool,
    first_choice: u32,
    choice_count: u32,
    chosen: u32,
    /// The choice that must stay possible: that of an earlier extraction, or of the user.
    required: Option<u32>,
    /// A class may only use those of lower rank, so no choice ever closes a cycle.
    rank: u32,
    /// What a user is estimated to pay for it.
    share: u64,
    /// How many roots and chosen nodes use it.
    references: u32,
}

/// The chosen way to compute each needed class.
pub struct Extraction {
    classes: Vec<Class>,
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
        for class in &mut extraction.classes {
            class.chosen = class.required.unwrap_or(class.chosen);
        }
        extraction.count_references(&roots);
        extraction.resolve(graph);
        Ok(extraction)
    }

    fn empty(graph: &Graph, mut prices: Vec<Option<Option<u32>>>) -> Extraction {
        let unseen = Class {
            is_visited: false,
            first_choice: 0,
            choice_count: 0,
            chosen: 0,
            required: None,
            rank: UNRANKED,
            share: 0,
            references: 0,
        };
        let count = graph.node_count();
        prices.resize(count, None);
        Extraction {
            classes: vec![unseen; count],
            choices: Vec::with_capacity(count),
            order: Vec::with_capacity(count),
            nodes: vec![None; count],
            needed_nodes: Vec::new(),
            is_optimal: false,
            prices,
        }
    }

    /// Ranks the classes and makes a first choice for each. Gives the classes of the roots.
    fn rank(
        &mut self,
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        extractor: Extractor,
        required: &[Option<Way>],
    ) -> Result<Vec<usize>, Failure> {
        let mut classes = self.postorder(graph, roots, cost, required)?;
        // A class whose choices all lead back into a cycle waits for an operand of each.
        let (mut waiting, mut work) = (FxHashMap::<usize, Vec<Id>>::default(), Vec::new());
        for &class in &classes {
            work.push(class);
            while let Some(id) = work.pop() {
                let Class { rank, first_choice, choice_count, .. } = self.classes[usize::from(id)];
                if rank != UNRANKED {
                    continue;
                } else if self.choose(graph, id, extractor) {
                    let woken = (!waiting.is_empty()).then(|| waiting.remove(&id.into()));
                    work.extend(woken.flatten().into_iter().flatten().rev());
                    continue;
                }
                for choice in &self.choices[first_choice as usize..][..choice_count as usize] {
                    let late = choice.operands().find(|&it| self.classes[it].rank == UNRANKED);
                    let list = late.map(|late| waiting.entry(late).or_default());
                    list.filter(|it| it.last() != Some(&id)).into_iter().for_each(|it| it.push(id));
                }
            }
        }
        let roots: Vec<usize> = roots.iter().map(|&root| graph.find(root).into()).collect();
        if roots.iter().any(|&root| self.classes[root].rank == UNRANKED) {
            classes.retain(|&class| self.classes[usize::from(class)].rank == UNRANKED);
            return Err(Failure::Stuck(classes));
        }
        Ok(roots)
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
        let mut stack = roots.to_vec();
        while let Some(class) = stack.pop() {
            self.classes[class].references += 1;
            if self.classes[class].references == 1 {
                stack.extend(self.chosen(class).operands());
            }
        }
    }

    /// Follows each chain of refinements once.
    fn resolve(&mut self, graph: &Graph) {
        for class in self.order.iter().map(|&class| usize::from(class)) {
            if self.classes[class].references > 0 {
                let Choice { node, operands, .. } = *self.chosen(class);
                self.nodes[class] = node.or(self.nodes[usize::from(operands[0])]);
                self.needed_nodes.extend(node.filter(|&id| !graph.node(id).is_operand_list()));
            }
        }
    }

    /// Lists the choices of every class that the roots may need.
    fn postorder(
        &mut self,
        graph: &Graph,
        roots: &[Id],
        cost: &dyn Cost,
        required: &[Option<Way>],
    ) -> Result<Vec<Id>, Failure> {
        let mut order = Vec::with_capacity(self.classes.len());
        let mut stack: Vec<(Id, bool)> =
            roots.iter().rev().map(|&root| (graph.find(root), false)).collect();
        while let Some((id, is_leaving)) = stack.pop() {
            if is_leaving {
                order.push(id);
            } else if !std::mem::replace(&mut self.classes[usize::from(id)].is_visited, true) {
                let first = self.choices.len();
                self.list_choices(graph, id, cost);
                let class = &mut self.classes[usize::from(id)];
                (class.first_choice, class.choice_count) =
                    (first as u32, (self.choices.len() - first) as u32);
                if let Some(&Some(way)) = required.get(usize::from(id)) {
                    let offset = self.choices[first..].iter().position(|it| it.way() == way);
                    class.required = Some((first + offset.ok_or(Failure::Impossible(id))?) as u32);
                }
                stack.push((id, true));
                for choice in &self.choices[first..] {
                    let new =
                        choice.operands().filter(|&operand| !self.classes[operand].is_visited);
                    new.for_each(|operand| stack.push((operand.into(), false)));
                }
            }
        }
        Ok(order)
    }

    /// Older choices come first and win ties, so that code changes only for the better.
    fn list_choices(&mut self, graph: &Graph, class: Id, cost: &dyn Cost) {
        let first = self.choices.len();
        for id in graph.members(class).filter(|&id| graph.is_in_scope(id)) {
            let node = graph.node(id);
            let price =
                self.prices[usize::from(id)].get_or_insert_with(|| cost_of(graph, id, cost));
            let Some(cost) = *price else { continue };
            let operands = std::array::from_fn(|index| {
                node.operands().get(index).map_or(id, |&operand| graph.find(operand))
            });
            self.choices.push(Choice {
                node: Some(id),
                cost,
                arity: node.operands().len() as u8,
                operands,
            });
        }
        self.choices[first..].sort_unstable_by_key(|choice| choice.node);
        let first_edge = self.choices.len();
        let follow =
            |target| Choice { node: None, cost: 0, arity: 1, operands: [target; Node::SLOTS] };
        graph.refinements(class).for_each(|target| self.choices.push(follow(target)));
        self.choices[first_edge..].reverse();
    }

    /// The choices of a class whose operands rank below `rank`.
    fn open_choices(&self, class: usize, rank: u32) -> impl Iterator<Item = u32> {
        let Class { first_choice, choice_count, .. } = self.classes[class];
        let is_ready = move |index: &u32| {
            self.choices[*index as usize]
                .operands()
                .all(|operand| self.classes[operand].rank < rank)
        };
        (first_choice..first_choice + choice_count).filter(is_ready)
    }

    /// Makes a first choice for a class, if any of its choices can be computed yet.
    fn choose(&mut self, graph: &Graph, id: Id, extractor: Extractor) -> bool {
        let is_ranked = |operand: usize| self.classes[operand].rank != UNRANKED;
        let required = self.classes[usize::from(id)].required;
        if required.is_some_and(|it| !self.choices[it as usize].operands().all(is_ranked)) {
            return false;
        }
        let preference = |&index: &u32| match extractor {
            Extractor::Worst => !self.estimate(index),
            Extractor::Random(seed) => {
                Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index)).u64(..)
            }
            _ => self.estimate(index),
        };
        let Some(chosen) = self.open_choices(id.into(), UNRANKED).min_by_key(preference) else {
            return false;
        };
        let share =
            self.share(chosen, if extractor == Extractor::Tree { 1 } else { graph.uses(id) });
        let class = &mut self.classes[usize::from(id)];
        (class.chosen, class.rank, class.share) = (chosen, self.order.len() as u32, share);
        self.order.push(id);
        true
    }

    /// Chooses once more, now that the first choices show how often each class is really used.
    fn choose_again(&mut self) {
        for rank in 0..self.order.len() {
            let class = usize::from(self.order[rank]);
            let Class { first_choice, choice_count, references, .. } = self.classes[class];
            let best = || self.open_choices(class, rank as u32).min_by_key(|&it| self.estimate(it));
            let chosen = (choice_count > 1).then(best).flatten().unwrap_or(first_choice);
            let share = self.share(chosen, references);
            (self.classes[class].chosen, self.classes[class].share) = (chosen, share);
        }
    }

    /// The cost of a choice, with its part of what its operands cost.
    fn estimate(&self, index: u32) -> u64 {
        let choice = &self.choices[index as usize];
        let shares = choice.operands().map(|operand| self.classes[operand].share);
        shares.fold(u64::from(choice.cost) * SCALE, u64::saturating_add)
    }

    /// What each of so many users is taken to pay for a choice.
    fn share(&self, index: u32, users: u32) -> u64 {
        match users {
            0 | 1 => self.estimate(index),
            _ => self.own_cost(index) * SCALE / u64::from(users),
        }
    }

    /// The cost of the node that a choice is, or leads to.
    fn own_cost(&self, index: u32) -> u64 {
        let mut choice = &self.choices[index as usize];
        while choice.node.is_none() {
            choice = self.chosen(choice.operands[0].into());
        }
        choice.cost.into()
    }

    fn chosen(&self, class: usize) -> &Choice {
        &self.choices[self.classes[class].chosen as usize]
    }

    /// Whether the exact extractor showed that nothing is cheaper.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }

    /// The node that computes a class, if the class is needed.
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
