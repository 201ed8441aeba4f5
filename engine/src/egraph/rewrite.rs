//! Adds nodes to the e-graph and fires the arms that match them.

use std::collections::BTreeSet;

use egg::{Id, Language};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::addresses::Sizes;
use super::explore::BackOff;
use super::instantiate::Instance;
use super::intern::Table;
use super::motion::is_nondeterministic;
use super::nesting::Nesting;
use super::settings::{Level, Settings, Strategy};
use super::trace::Outcome;
use crate::cfg::Cfg;
use crate::graph::{EGraph, Graph, Node, Point, Slots};
use crate::ir::{BlockId, Constant, Type};
use crate::op::{Commute, Effect, Op};
use crate::ops;
use crate::rule::refusals::Situation;
use crate::rule::search::{Found, Matches, Query};
use crate::rule::set::Entry;
use crate::rule::{ArmId, Offered, Phase, RuleSet};
use crate::trace::{Link, Obstacle, Size, Weakening};

/// How deeply the results of combines are themselves combined as they are built.
const MAX_DEPTH: u32 = 10;
/// Lets small functions grow by more than their share.
const SPARE_NODES: usize = 256;

/// One firing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Firing {
    /// `None` for constant folding and normal forms.
    pub(crate) arm: Option<ArmId>,
    pub(crate) from: Id,
    pub(crate) to: Id,
    pub(crate) link: Link,
    /// The instruction that was being loaded.
    pub(crate) at: Point,
    /// It simplified the result of an arm that another was chosen over.
    pub(crate) is_passed_over: bool,
    pub(crate) weakening: Option<Weakening>,
}

pub(super) struct Offer {
    pub(super) arm: ArmId,
    pub(super) result: Id,
    /// The cost that using the result would save.
    gain: i64,
    /// The rule is `equal`, and that holds here.
    pub(super) is_equal: bool,
    weakening: Option<Weakening>,
    /// The firings that simplified the result as it was built.
    nested: std::ops::Range<usize>,
}

pub(super) type Offers = SmallVec<[Offer; 6]>;

pub(crate) struct Rewriter<'r> {
    pub(super) egraph: EGraph,
    /// The id of each node, while egg has not been given them.
    pub(super) deferred: Option<Table>,
    pub(super) rules: &'r RuleSet,
    pub(super) settings: Settings,
    /// Which combines look at new nodes.
    pub(super) phase: Phase,
    /// The block of each point.
    pub(super) blocks: Vec<BlockId>,
    /// The function's control flow, if its phis may be nodes.
    pub(super) cfg: Option<Cfg>,
    /// The module, if addresses and accesses may be nodes.
    pub(super) sizes: Option<&'r Sizes<'r>>,
    /// In order: the point that ends each run of accesses, and that of each terminator with a result.
    pub(super) run_ends: Vec<Point>,
    pub(super) invokes: Vec<Point>,
    /// The `with.overflow` call that computes an op on two operands.
    pub(super) calls: FxHashMap<(Op, Id, Id), Id>,
    /// The instruction that is being loaded.
    pub(super) loading: Point,
    pub(super) fired: u64,
    pub(super) firings: Vec<Firing>,
    pub(super) cycles: BTreeSet<Vec<&'static str>>,
    /// For a trace: what came of each match.
    pub(super) outcomes: Vec<Outcome>,
    /// For a trace: the node of each instruction, and the size after each step.
    pub(super) own_nodes: Vec<(Point, Id)>,
    pub(super) growth: Vec<Size>,
    /// Nodes that are new, or whose operands' classes have grown, since they were last matched.
    pub(super) changed: Vec<Id>,
    pub(super) matches: Matches<'r>,
    /// The next search wants only the matches that look through a refinement.
    pub(super) must_look_through: bool,
    /// Whether each node was asked for more than once, so that one instruction's notes do not hold.
    pub(super) is_shared: Vec<bool>,
    /// The nodes that were replaced by a combine which could undo legalization.
    pub(super) replaced_early: Vec<Id>,
    pub(super) nesting: Nesting,
    pub(super) back_off: BackOff,
    /// How many results have made a choice afresh.
    pub(super) settlements: u32,
    /// A rule of another crate has fired.
    pub(super) has_users_result: bool,
    pub(super) max_nodes: usize,
    depth: u32,
}

impl<'r> Rewriter<'r> {
    pub(super) fn new(
        graph: Graph,
        rules: &'r RuleSet,
        settings: Settings,
        instructions: usize,
    ) -> Rewriter<'r> {
        Rewriter {
            egraph: EGraph::new(graph),
            deferred: None,
            rules,
            settings,
            phase: Phase::Combine,
            blocks: Vec::new(),
            cfg: None,
            sizes: None,
            run_ends: Vec::new(),
            invokes: Vec::new(),
            calls: FxHashMap::default(),
            loading: Point::NONE,
            fired: 0,
            firings: Vec::new(),
            cycles: BTreeSet::new(),
            outcomes: Vec::new(),
            own_nodes: Vec::new(),
            growth: Vec::new(),
            changed: Vec::new(),
            matches: Matches::default(),
            must_look_through: false,
            is_shared: Vec::new(),
            replaced_early: Vec::new(),
            nesting: Nesting::default(),
            back_off: BackOff::default(),
            settlements: 0,
            has_users_result: false,
            max_nodes: instructions
                .saturating_mul(settings.budget.growth as usize)
                .saturating_add(SPARE_NODES),
            depth: 0,
        }
    }

    #[inline]
    pub(super) fn graph(&self) -> &Graph {
        &self.egraph.analysis
    }

    #[inline]
    pub(super) fn graph_mut(&mut self) -> &mut Graph {
        &mut self.egraph.analysis
    }

    pub(super) fn add_constant(&mut self, ty: Type, constant: &Constant) -> Id {
        let node = self.graph_mut().constant_node(ty, constant);
        self.class_of_node(node)
    }

    #[inline]
    pub(super) fn add_bits(&mut self, ty: Type, bits: u128) -> Id {
        self.class_of_node(Node::constant(ty, bits))
    }

    /// Whether a node must keep its position.
    #[inline]
    pub(super) fn must_be_pinned(&self, node: &Node) -> bool {
        let is_division =
            || [ops::udiv::OP, ops::urem::OP, ops::sdiv::OP, ops::srem::OP].contains(&node.op());
        let is_safe = || {
            self.graph()
                .bits(node.operands()[1])
                .is_some_and(|divisor| (divisor + 1).ugt(1).is_true())
        };
        match node.op().effect() {
            Effect::Pure => false,
            Effect::Traps => !(is_division() && (self.graph().is_machine || is_safe())),
            _ => true,
        }
    }

    /// Adds a node and simplifies it. Returns its own id, whose `best` its users should use.
    pub(super) fn add(&mut self, mut node: Node) -> Id {
        if self.graph().is_machine
            && node.operands().len() > node.op().arity()
            && node.op().users_intrinsic().is_some()
        {
            return self.add_with_expansion(node);
        }
        if let Some((op, _)) = node.op().result_of()
            && node.holds() != Slots::Projection
        {
            let whole = self.add_whole(node.as_whole(op));
            node = self.projection(node.op(), node.ty(), whole);
        }
        self.order_operands(&mut node);
        let count = self.graph().node_count();
        let id = self.intern(node);
        let may_be_member = node.ty().element() == Type::I1 || !self.calls.is_empty();
        if !self.graph().is_machine && usize::from(id) >= count && may_be_member {
            self.offer_call(id);
        }
        if usize::from(id) < count {
            self.mark_shared(id);
        } else if node.op().is_machine() {
        } else if let Some(constant) = super::fold::fold(self.graph(), &node)
            .or_else(|| self.implied_constant(id))
            .or_else(|| self.fold_member(&node))
        {
            let constant = self.add_constant(node.ty(), &constant);
            self.link(None, id, constant, Link::Replaces);
        } else if self.defers_matching() || self.depth >= MAX_DEPTH {
            self.changed.push(id);
        } else {
            self.combine(id, true);
        }
        id
    }

    /// Whether new nodes wait for the next iteration. There is none once lowering has begun.
    fn defers_matching(&self) -> bool {
        self.settings.strategy == Strategy::Saturate && self.phase == Phase::Combine
    }

    /// Whether alternatives and exploratory combines run with the directed ones. By default a back
    /// end has stages of its own for them.
    fn runs_undirected(&self) -> bool {
        self.settings.strategy == Strategy::Greedy
            || self.defers_matching()
            || !self.graph().is_machine
    }

    pub(super) fn mark_shared(&mut self, id: Id) {
        if !self.graph().is_machine {
            let count = self.graph().node_count();
            self.is_shared.resize(count, false);
            self.egraph
                .analysis
                .members(id)
                .for_each(|member| self.is_shared[usize::from(member)] = true);
        }
    }

    fn implied_constant(&self, id: Id) -> Option<Constant> {
        let can_go = self.graph().node(id).op().effect() != Effect::Writes;
        self.graph().facts(id).value().filter(|_| can_go).map(Constant::Bits)
    }

    /// Puts a constant on the right and other commutative operands in one order, so that mirror
    /// images share a node.
    fn order_operands(&mut self, node: &mut Node) {
        let graph = self.graph();
        let key = |id: Id| match graph.node(id) {
            node if !node.operands().is_empty() => (false, false, graph.find(id)),
            leaf => (leaf.bits().is_some(), leaf.is_constant(), graph.find(id)),
        };
        match (node.op().commute(), node.children_mut()) {
            (Commute::Operands, [left, right, ..]) if key(*left) > key(*right) => {
                std::mem::swap(left, right)
            }
            (Commute::Comparison, [predicate, left, right])
                if (key(*left).0, key(*left).1) > (key(*right).0, key(*right).1) =>
            {
                std::mem::swap(left, right);
                *predicate = self.swapped_predicate(*predicate);
            }
            _ => {}
        }
    }

    pub(super) fn swapped_predicate(&mut self, predicate: Id) -> Id {
        let swapped = self.graph().bits(predicate).and_then(|code| code.swapped().known());
        swapped.map_or(predicate, |code| self.add_bits(self.graph().node(predicate).ty(), code))
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        (self.phase == Phase::Combine && self.graph().node_count() >= self.max_nodes)
            || self.fired >= self.settings.budget.firings
    }

    /// Fires the combines that match a node. Only a node without users yet can be replaced.
    pub(super) fn combine(&mut self, id: Id, is_new: bool) {
        if self.is_spent() {
            return;
        }
        self.depth += 1;
        let mut offers = Offers::new();
        self.offers(id, self.phase, &mut offers);
        let is_taken = self.settings.strategy == Strategy::Greedy && !offers.is_empty();
        if self.runs_undirected() && !is_taken {
            self.offers(id, Phase::Undirected, &mut offers);
        }
        let is_settled = offers.iter().any(|offer| offer.gain > 0);
        let normal = if self.rules.normalizes() && !is_settled { self.normalize(id) } else { None };
        self.depth -= 1;
        if offers.is_empty() && normal.is_none() {
            return;
        }
        let may_replace = is_new && !self.defers_matching();
        if let Some(normal) = normal {
            self.link(None, id, normal, if may_replace { Link::Replaces } else { Link::Refines });
            if may_replace {
                return;
            }
        }
        let is_better = |offer: &&Offer| {
            let entry = self.rules.arm(offer.arm);
            let is_equality = entry.is_equal && self.phase == Phase::Combine;
            let threshold = i64::from(is_equality || entry.offered != Offered::Directed);
            may_replace && (offer.gain >= threshold || self.settings.strategy == Strategy::Greedy)
        };
        // A user's rule wins a tie, so that it is seen to fire.
        let rank = |offer: &&Offer| (-offer.gain, self.rules.arm(offer.arm).is_built_in);
        if let Some(best) = offers.iter().filter(is_better).min_by_key(rank) {
            for other in offers.iter().filter(|&other| !std::ptr::eq(other, best)) {
                self.firings[other.nested.clone()]
                    .iter_mut()
                    .for_each(|it| it.is_passed_over = true);
            }
            // What the result frees pays for it, so an arm that builds on it pays no more than for `id`.
            let fresh = self.graph().class(id).fresh;
            let result = self.graph_mut().class_mut(best.result);
            result.fresh = result.fresh.min(fresh);
            return self.combine_by(best, id, Link::Replaces);
        }
        for offer in &offers {
            let link = if self.may_merge(offer, id) { Link::Equal } else { Link::Refines };
            self.combine_by(offer, id, link);
        }
    }

    /// Asks a bisection whether one more combine may be applied.
    pub(super) fn may_fire(&self, arm: ArmId) -> bool {
        let entry = self.rules.arm(arm);
        self.settings.bisection.is_none_or(|it| it.allows(entry.rule, entry.arm))
    }

    pub(super) fn combine_by(&mut self, offer: &Offer, id: Id, link: Link) {
        let entry = self.rules.arm(offer.arm);
        if self.may_fire(offer.arm) {
            if link == Link::Replaces && self.graph().is_machine && !entry.runs_in(Phase::Cleanup) {
                self.replaced_early.push(id);
            }
            let is_undirected = entry.offered != Offered::Directed || entry.is_equal;
            if self.link(Some(offer.arm), id, offer.result, link) {
                self.firings.last_mut().into_iter().for_each(|it| it.weakening = offer.weakening);
                if link == Link::Refines && is_undirected && entry.is_exact {
                    self.let_patterns_through(id, offer.result);
                }
            }
        }
    }

    /// Makes the new edge of a directed combine transparent. Its result can replace nothing, since
    /// the node has users already.
    pub(super) fn open_simplification(&mut self, offer: &Offer, id: Id) {
        if offer.gain >= 0 && self.rules.arm(offer.arm).is_exact {
            self.let_patterns_through(id, offer.result);
        }
    }

    /// Makes the new edge from a node to its variant transparent, if the two are equal wherever the
    /// node is not poison. Different users may then take different sides.
    fn let_patterns_through(&mut self, id: Id, variant: Id) {
        let graph = &mut self.egraph.analysis;
        let is_settled =
            |id: Id| graph.class(id).has_settled || is_nondeterministic(graph.node(id));
        if !graph.node(id).ty().is_int()
            || is_settled(id)
            || is_settled(variant)
            || graph.class(variant).latest > graph.class(id).latest
        {
            return;
        }
        graph.make_transparent(id);
        // What lies under either side gains users that `uses` does not count.
        graph.class_mut(variant).is_exposed = true;
        let members = graph.members(id).chain(graph.members(variant));
        let below: SmallVec<[Id; 8]> =
            members.flat_map(|member| graph.node(member).operands()).copied().collect();
        below.into_iter().for_each(|operand| graph.class_mut(operand).is_exposed = true);
    }

    fn may_merge(&self, offer: &Offer, id: Id) -> bool {
        let (graph, node) = (self.graph(), self.graph().node(id));
        offer.is_equal
            && self.phase == Phase::Combine
            && !(graph.node(offer.result).is_constant() || node.is_constant())
            && node.op().effect() != Effect::Writes
            && graph.class(id).latest == graph.class(offer.result).latest
    }

    /// Builds the result of each arm that matches a node and whose guard holds.
    #[inline]
    pub(super) fn offers(&mut self, id: Id, phase: Phase, offers: &mut Offers) {
        let (graph, earlier) = (&self.egraph.analysis, self.matches.end());
        let (node, must_look_through) =
            (graph.node(id), std::mem::take(&mut self.must_look_through));
        let Some(program) = self.rules.program(phase, node.op()) else { return };
        let situation = match node.ty() {
            Type::SEVERAL => return,
            // A trace tells of each refusal.
            _ if self.settings.trace => Situation::default(),
            // While classes may merge, the root may become more uniform.
            ty if self.phase == Phase::Combine => Situation::new(ty, None),
            ty => Situation::new(ty, Some(graph.facts(id).uniformity)),
        };
        program.search(graph, Query { root: id, situation, must_look_through }, &mut self.matches);
        if self.matches.end() != earlier {
            self.build_matches(earlier.0, (id, situation), phase, offers);
            self.matches.truncate(earlier);
        }
    }

    /// Makes an offer of each match from `start` on that may fire.
    fn build_matches(
        &mut self,
        start: usize,
        (id, situation): (Id, Situation),
        phase: Phase,
        offers: &mut Offers,
    ) {
        let mut instance = Instance::new(self.rules.arm(self.matches.found[start].accept.arm).arm);
        let is_greedy = self.settings.strategy == Strategy::Greedy && phase != Phase::Lower;
        for index in start..self.matches.found.len() {
            let Found { accept, refusals, places } = self.matches.found[index];
            let &Entry { rule, is_built_in, is_equal, is_first, .. } = self.rules.arm(accept.arm);
            if !self.takes_part(accept.arm, id, phase) {
                continue;
            }
            let same_rule = |last: &Offer| std::ptr::eq(self.rules.arm(last.arm).rule, rule);
            if (is_greedy || is_first) && offers.last().is_some_and(|it| is_greedy || same_rule(it))
            {
                self.note_outcome(accept.arm, id, Err(Obstacle::Preceded));
                continue;
            }
            if let Err(obstacle) = instance.bind(self, accept, places) {
                if is_built_in {
                    refusals.learn(situation, instance.seen);
                }
                self.note_outcome(accept.arm, id, Err(obstacle));
                continue;
            }
            let earlier = self.firings.len();
            let built = instance.build(self);
            self.note_outcome(accept.arm, id, built.ok_or(Obstacle::Unbuilt));
            let Some(result) = built else { continue };
            if result == self.graph().find(id) {
                if is_greedy && earlier < self.firings.len() {
                    self.note_cycle(accept.arm, earlier);
                }
            } else {
                let result_class = self.graph().class(result);
                let cost = if self.graph().node(result).is_given() {
                    -1
                } else {
                    result_class.fresh.into()
                };
                let weakening = instance.weakening().filter(|_| is_equal);
                if phase == Phase::Explore {
                    self.back_off.charge(rule);
                }
                offers.push(Offer {
                    arm: accept.arm,
                    result,
                    gain: i64::from(instance.freed) - cost,
                    is_equal: is_equal && weakening.is_none(),
                    weakening,
                    nested: earlier..self.firings.len(),
                });
            }
        }
    }

    /// Whether the settings and the budgets let an arm that matches a node go on.
    #[inline]
    fn takes_part(&self, arm: ArmId, id: Id, phase: Phase) -> bool {
        let entry = self.rules.arm(arm);
        let is_allowed = match phase {
            Phase::Explore => self.back_off.allows(entry, self.graph().node_count()),
            Phase::Undirected => {
                entry.offered == Offered::Alternative || self.settings.level > Level::O1
            }
            // The greedy strategy has had its alternatives, as replacements.
            Phase::Lower => !entry.is_combine || self.settings.strategy != Strategy::Greedy,
            Phase::Combine | Phase::Cleanup => true,
        };
        is_allowed && (entry.is_built_in || !self.nesting.is_too_deep(id))
    }

    /// The result of `arm` was rewritten back to its root, by the firings from `earlier` on.
    fn note_cycle(&mut self, arm: ArmId, earlier: usize) {
        let arms = self.firings[earlier..].iter().filter_map(|firing| firing.arm).chain([arm]);
        let rules: BTreeSet<&str> = arms.map(|arm| self.rules.arm(arm).rule.name()).collect();
        self.cycles.insert(rules.into_iter().collect());
    }

    pub(super) fn note_size(&mut self) {
        if self.settings.trace {
            let classes = self.egg().number_of_classes();
            self.growth.push(Size { nodes: self.graph().node_count(), classes });
        }
    }

    /// Joins a result to its source, and says whether that is news.
    #[inline]
    pub(super) fn link(&mut self, arm: Option<ArmId>, from: Id, to: Id, link: Link) -> bool {
        let is_news = match link {
            Link::Equal => self.merge(from, to),
            Link::Refines | Link::Replaces => self.graph_mut().add_refinement(from, to),
        };
        if link == Link::Replaces && self.graph().best(to) != self.graph().find(from) {
            self.graph_mut().class_mut(from).forward = Some(to);
        }
        if is_news {
            self.note_firing(arm, from, to, link);
        }
        is_news
    }

    #[inline]
    pub(super) fn note_firing(&mut self, arm: Option<ArmId>, from: Id, to: Id, link: Link) {
        self.fired += 1;
        self.has_users_result |= arm.is_some_and(|arm| !self.rules.arm(arm).is_built_in);
        if self.settings.record {
            self.firings.push(Firing {
                arm,
                from,
                to,
                link,
                at: self.loading,
                is_passed_over: false,
                weakening: None,
            });
        }
    }

    /// Merges two classes, and queues the nodes whose patterns may now reach something new.
    fn merge(&mut self, a: Id, b: Id) -> bool {
        /// Bounds the work of a merge into a class that very many nodes use.
        const MAX_REVISITED: usize = 32;

        let is_news = self.egg().union(a, b);
        if is_news {
            self.mark_shared(a);
            let recent = |id: Id| {
                let parents = self.egraph[id].parents();
                let older = parents.len().saturating_sub(MAX_REVISITED);
                parents.skip(older)
            };
            let users = recent(a).flat_map(|parent| std::iter::once(parent).chain(recent(parent)));
            self.changed.extend(users);
        }
        is_news
    }

    /// Matches the nodes that have changed, and says whether there were any.
    pub(super) fn iterate(&mut self) -> bool {
        if self.changed.is_empty() {
            return false;
        }
        self.egraph.rebuild();
        let mut changed = std::mem::take(&mut self.changed);
        self.add_users_of_several(&mut changed);
        changed.sort_unstable();
        changed.dedup();
        for id in changed {
            if self.graph().class(id).forward.is_none() {
                self.combine(id, false);
            }
        }
        self.note_size();
        true
    }
}
