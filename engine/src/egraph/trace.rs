//! Copies what happened in an e-graph into a [`Trace`].

use std::collections::{BTreeMap, VecDeque};

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::{Cost, Extraction, cost_of};
use super::load::FunctionGraph;
use super::rewrite::{Firing, Rewriter};
use crate::graph::Point;
use crate::ir::{Body, Position, Type, TypeKind, ValueId};
use crate::op::conditions;
use crate::rule::ArmId;
use crate::trace::{Attempt, Derivation, Link, Obstacle, Refusal, Step, Trace, TracedNode, Use};

/// How many levels of a term are written out.
const TERM_DEPTH: u32 = 4;

/// What came of one match of an arm.
pub(super) struct Outcome {
    arm: ArmId,
    root: Id,
    /// The instruction that was being loaded.
    at: Point,
    result: Result<Id, Obstacle>,
}

impl Rewriter<'_> {
    #[inline]
    pub(super) fn note_outcome(&mut self, arm: ArmId, root: Id, result: Result<Id, Obstacle>) {
        if self.settings.trace {
            let is_idle = result == Ok(self.graph().find(root));
            let result = if is_idle { Err(Obstacle::Unchanged) } else { result };
            self.outcomes.push(Outcome { arm, root, at: self.loading, result });
        }
    }

    /// Whether a trace of it would have anything to tell.
    pub(super) fn has_news(&self) -> bool {
        self.fired > 0 || !self.outcomes.is_empty()
    }
}

/// What became of the result of a firing.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    NotChosen,
    /// It was chosen, and then rewritten or left unused.
    Superseded,
    /// The output has it. If it is an instruction, that has this position.
    Used(Position),
}

struct Tracer<'a, 'r> {
    function: &'a FunctionGraph<'r>,
    extraction: &'a Extraction,
    body: &'a Body,
    /// By node: the firings that lead from it, with the node that each leads to.
    leads: FxHashMap<Id, Vec<(usize, Id)>>,
    /// By firing.
    fates: Vec<Fate>,
    /// The number that the printer gives each value without a name.
    numbers: Vec<Option<u32>>,
}

impl FunctionGraph<'_> {
    /// A record of this e-graph and of an extraction from it. `body` is as it was loaded.
    pub fn trace(&self, extraction: &Extraction, cost: &dyn Cost, body: &Body) -> Trace {
        let (graph, firings) = (self.graph(), &self.rewriter.firings);
        let mut leads = FxHashMap::<Id, Vec<(usize, Id)>>::default();
        for (index, firing) in firings.iter().enumerate() {
            leads.entry(firing.from).or_default().push((index, firing.to));
            if firing.link == Link::Equal {
                leads.entry(firing.to).or_default().push((index, firing.from));
            }
        }
        let mut tracer = Tracer {
            function: self,
            extraction,
            body,
            leads,
            fates: vec![Fate::NotChosen; firings.len()],
            numbers: body.numbers(),
        };
        let derivations = tracer.derivations();
        let extracted: FxHashSet<Id> = extraction.nodes().collect();
        let ids = || (0..graph.node_count()).map(Id::from);
        let traced = |id: Id| TracedNode {
            label: if graph.node(id).is_given() {
                tracer.term(id, 0)
            } else {
                graph.node(id).to_string()
            },
            class: graph.find(id),
            operands: graph
                .node(id)
                .operands()
                .iter()
                .map(|&operand| graph.find(operand))
                .collect(),
            cost: cost_of(graph, id, cost),
            is_extracted: extracted.contains(&id),
        };
        let classes = ids().filter(|&id| graph.find(id) == id);
        Trace {
            function: String::new(),
            nodes: ids().map(traced).collect(),
            refinements: classes
                .flat_map(|class| graph.refinements(class).map(move |to| (class, to)))
                .filter(|(from, to)| from != to)
                .collect(),
            roots: self.roots.iter().map(|&root| graph.find(root)).collect(),
            growth: self.rewriter.growth.clone(),
            derivations,
            attempts: tracer.attempts(),
            is_cut_short: graph.node_count() >= self.rewriter.max_nodes && !graph.is_machine
                || self.rewriter.fired >= self.rewriter.settings.budget.firings,
        }
    }
}

impl Tracer<'_, '_> {
    fn name(&self, id: ValueId) -> String {
        match (&self.body[id].name, self.numbers[id.index()]) {
            (Some(name), _) => format!("%{name}"),
            (None, Some(number)) => format!("%{number}"),
            (None, None) => self.body[id].opcode().to_owned(),
        }
    }

    /// A node written out, with the names of the values that it uses.
    fn term(&self, id: Id, depth: u32) -> String {
        let graph = self.function.graph();
        let (node, home) = (graph.node(id), graph.class(id).home);
        match (graph.bits(id), node.input()) {
            (Some(bits), _) => match node.ty().kind() {
                TypeKind::Condition => conditions(node.ty())
                    .find(|&(code, _)| bits.is_literally(code))
                    .map_or("?", |(_, name)| name)
                    .to_owned(),
                TypeKind::Float(_) => format!("{:?}", bits.known_float().unwrap_or_default()),
                TypeKind::Int(1) => bits.is_true().to_string(),
                _ => bits.known_signed().unwrap_or_default().to_string(),
            },
            _ if node.is_given() && [Type::MEMORY, Type::EDGE].contains(&node.ty()) => {
                node.ty().to_string()
            }
            (_, Some(input)) => self.name(input),
            _ if node.is_constant() => node.op().name().replace("listed", "constant"),
            _ if depth > 0 && home != Point::NONE && node.ty() != Type::MEMORY => {
                self.name(self.function.instructions[home.index()])
            }
            _ if depth == TERM_DEPTH => "..".to_owned(),
            _ => {
                let flags = (!node.flags().is_empty()).then(|| format!("{:?}", node.flags()));
                let operands: Vec<String> = graph
                    .operands(node)
                    .iter()
                    .map(|&operand| self.term(operand, depth + 1))
                    .chain(flags)
                    .collect();
                format!("{}({})", node.op(), operands.join(", "))
            }
        }
    }

    fn derivations(&mut self) -> Vec<Derivation> {
        let (function, mut derivations) = (self.function, Vec::new());
        let mut replacements = FxHashMap::<Point, Vec<usize>>::default();
        for (index, firing) in function
            .rewriter
            .firings
            .iter()
            .enumerate()
            .filter(|(_, firing)| firing.link == Link::Replaces && !firing.is_passed_over)
        {
            replacements.entry(firing.at).or_default().push(index);
        }
        for &(point, own) in &function.rewriter.own_nodes {
            let id = function.instructions[point.index()];
            let mut firings = replacements.remove(&point).unwrap_or_default();
            let start = function.classes[id.index()].unwrap_or(own);
            // The results of the arms that lost were simplified too.
            let parts = self.parts(start);
            firings.retain(|&index| {
                parts.contains(&function.graph().best(function.rewriter.firings[index].to))
            });
            if function.op_of(id).is_some() {
                self.follow(start, &mut firings);
            }
            let fate = match self.extraction.node(function.graph(), start) {
                Some(node) if function.graph().node(node).is_given() => {
                    Fate::Used(Position::UNKNOWN)
                }
                Some(_) => Fate::Used(self.body[id].position),
                None => Fate::Superseded,
            };
            firings.retain(|&index| {
                let is_new = self.fates[index] == Fate::NotChosen;
                if is_new {
                    self.fates[index] =
                        if self.was_rewritten(index) { Fate::Superseded } else { fate };
                }
                is_new
            });
            // A result is simplified as it is built, before its own firing is recorded.
            firings.sort_by_key(|&index| function.rewriter.firings[index].from);
            let steps: Vec<Step> = firings.into_iter().map(|index| self.step(index)).collect();
            if !steps.is_empty() {
                let result = if self.body[id].ty.kind() == TypeKind::Void {
                    String::new()
                } else {
                    self.name(id) + " = "
                };
                derivations.push(Derivation {
                    instruction: result + &self.term(own, 0),
                    position: self.body[id].position,
                    steps,
                });
            }
        }
        derivations
    }

    /// Whether something else stands for the result of a firing. In machine code something always
    /// does, which is no loss.
    fn was_rewritten(&self, index: usize) -> bool {
        let (graph, built) = (self.function.graph(), self.built_by(index));
        let is_other = |node| graph.find(node) != graph.find(built);
        !graph.is_machine && self.extraction.node(graph, graph.best(built)).is_some_and(is_other)
    }

    /// A node and those under it, as far as a term is written out.
    fn parts(&self, root: Id) -> Vec<Id> {
        let (graph, mut parts, mut start) = (self.function.graph(), vec![root], 0);
        for _ in 0..TERM_DEPTH {
            let level = std::mem::replace(&mut start, parts.len())..parts.len();
            level.for_each(|at| {
                parts.extend(graph.operands(graph.node(parts[at])).iter().map(|&it| graph.best(it)))
            });
        }
        parts
    }

    /// Lists the firings from a class to its extracted node, and the same for that node's operands
    /// as long as no instruction stands for them.
    fn follow(&self, start: Id, firings: &mut Vec<usize>) {
        let graph = self.function.graph();
        let (mut work, mut seen) = (vec![start], FxHashSet::default());
        while let Some(from) = work.pop() {
            let Some(chosen) = self.extraction.node(graph, from).filter(|_| seen.insert(from))
            else {
                continue;
            };
            firings.extend(self.path(from, chosen));
            work.extend(
                graph
                    .node(chosen)
                    .operands()
                    .iter()
                    .filter(|&&operand| graph.class(operand).home == Point::NONE),
            );
        }
    }

    /// The fewest firings that lead from one node to another.
    fn path(&self, from: Id, to: Id) -> Vec<usize> {
        let (mut came_by, mut queue) =
            (FxHashMap::<Id, (usize, Id)>::default(), VecDeque::from([from]));
        while let Some(at) = queue.pop_front().filter(|&at| at != to) {
            for &(index, next) in self.leads.get(&at).into_iter().flatten() {
                if next != from && !came_by.contains_key(&next) {
                    came_by.insert(next, (index, at));
                    queue.push_back(next);
                }
            }
        }
        std::iter::successors(came_by.get(&to), |(_, previous)| came_by.get(previous))
            .map(|&(index, _)| index)
            .collect()
    }

    /// What an arm built. If that was replaced as it was built, the firing has the replacement.
    fn built_by(&self, index: usize) -> Id {
        /// Only firings in the results of other arms lie between the two.
        const MOST_BETWEEN: usize = 16;
        let firings = &self.function.rewriter.firings;
        let (earlier, firing) = (&firings[..index], firings[index]);
        let is_inner = |it: &&Firing| {
            it.link == Link::Replaces
                && !it.is_passed_over
                && it.to == firing.to
                && it.from > firing.from
                && it.at == firing.at
        };
        let inner = earlier.iter().rev().take(MOST_BETWEEN).find(is_inner);
        inner.filter(|_| firing.link == Link::Replaces).map_or(firing.to, |inner| inner.from)
    }

    fn step(&self, index: usize) -> Step {
        let firing = Firing { to: self.built_by(index), ..self.function.rewriter.firings[index] };
        let entry = firing.arm.map(|arm| self.function.rewriter.rules.arm(arm));
        let is_equal = entry.is_some_and(|entry| entry.rule.is_equal());
        let is_earlier =
            self.function.graph().class(firing.to).home != Point::NONE && firing.to < firing.from;
        Step {
            rule: entry.map(|entry| entry.rule.name()),
            source: entry.map(|entry| (entry.rule.file(), entry.arm.line())),
            link: if is_equal && firing.weakening.is_none() { Link::Equal } else { firing.link },
            weakening: firing.weakening,
            from: self.term(firing.from, 0),
            to: self.term(firing.to, is_earlier.into()),
        }
    }

    fn refusal(&self, outcome: &Outcome, obstacle: Obstacle) -> Refusal {
        let (function, arm) = (self.function, self.function.rewriter.rules.arm(outcome.arm).arm);
        let home = function.graph().class(outcome.root).home;
        let point = [home, outcome.at].into_iter().find(|&point| point != Point::NONE);
        let instruction = point.map(|point| &self.body[function.instructions[point.index()]]);
        Refusal {
            term: self.term(outcome.root, 0),
            position: instruction.map_or(Position::UNKNOWN, |it| it.position),
            arm: arm.text(),
            line: arm.line(),
            obstacle,
        }
    }

    fn attempts(&self) -> Vec<Attempt> {
        let rewriter = &self.function.rewriter;
        let name = |arm| rewriter.rules.arm(arm).rule.name();
        let mut attempts = BTreeMap::<&str, Attempt>::new();
        // A node is matched in each order of its operands, and again when their classes grow.
        let has_result = rewriter.outcomes.iter().filter(|it| it.result.is_ok());
        let fired: FxHashSet<_> = has_result.map(|it| (it.arm, it.root)).collect();
        let mut seen = FxHashSet::default();
        for outcome in
            rewriter.outcomes.iter().filter(|it| seen.insert((it.arm, it.root, it.result)))
        {
            let rule = name(outcome.arm);
            let attempt = attempts.entry(rule).or_insert(Attempt { rule, ..Attempt::default() });
            match outcome.result {
                Ok(_) => attempt.fired += 1,
                Err(_) if fired.contains(&(outcome.arm, outcome.root)) => {}
                Err(obstacle) => {
                    attempt.refused += 1;
                    attempt.refusals.push(self.refusal(outcome, obstacle));
                }
            }
        }
        for (firing, &fate) in rewriter.firings.iter().zip(&self.fates) {
            let Some(attempt) = firing.arm.and_then(|arm| attempts.get_mut(name(arm))) else {
                continue;
            };
            match fate {
                Fate::NotChosen => {}
                Fate::Superseded => attempt.superseded += 1,
                Fate::Used(position) => {
                    attempt.used += 1;
                    attempt.uses.push(Use { position, was_seen: false });
                }
            }
        }
        attempts.into_values().collect()
    }
}
