//! From one match of an arm to its result in the e-graph: checks its types, its guard and what it looks through.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use egg::Id;
use smallvec::SmallVec;

use super::accesses::Reach;
use super::addresses::STRIDE_LIMIT;
use super::motion;
use super::rewrite::Rewriter;
use crate::graph::{Graph, Node, Point};
use crate::ir::Type;
use crate::op::{Flags, TypeExpr};
use crate::ops;
use crate::rule::Arm;
use crate::rule::guard::{Computed, Found, Match, Seen, Subject};
use crate::rule::search::Accept;
use crate::rule::variant::{Place, Test, Variant};
use crate::trace::{Obstacle, Weakening};

/// A match whose types agree and whose guard holds.
pub(super) struct Instance {
    pub(super) arm: &'static Arm,
    pub(super) classes: [Id; Arm::MAX_NAMES],
    pub(super) types: [Type; Arm::MAX_TYPES],
    pub(super) captured: [Flags; Arm::MAX_CAPTURES],
    pub(super) computed: SmallVec<[Computed; 4]>,
    /// How much of the match its refusal rests on.
    pub(super) seen: Seen,
    /// The matched node whose position the result's pinned ops take.
    anchor: Option<Id>,
    reach: Reach,
    /// It has looked through a phi.
    has_phi: bool,
    /// The cost of the matched nodes that only the root uses, and of the root.
    pub(super) freed: u32,
    /// The rule is `equal`, and no matched op has a flag that the arm was not checked with.
    is_equal: bool,
    /// Some node of the result was replaced by a refinement as it was built.
    pub(super) is_refined: Cell<bool>,
    /// The result need not make the choice that a matched op below the root makes.
    settles: bool,
    /// A bit for each name that the result takes from under an op that has other users.
    exposed: u16,
    /// A bit for each name that the result takes frozen.
    pub(super) frozen: u16,
}

impl Instance {
    /// Room for a match of an arm. It is large, so one is filled in place for each match in turn.
    #[inline]
    pub(super) fn new(arm: &'static Arm) -> Instance {
        Instance {
            arm,
            classes: [Id::default(); Arm::MAX_NAMES],
            types: [Type::VOID; Arm::MAX_TYPES],
            captured: [Flags::ALL; Arm::MAX_CAPTURES],
            computed: SmallVec::new(),
            seen: Seen::More,
            anchor: None,
            reach: Reach::default(),
            has_phi: false,
            freed: 0,
            is_equal: false,
            is_refined: Cell::new(false),
            settles: false,
            exposed: 0,
            frozen: 0,
        }
    }

    /// Takes the match whose places begin at `start`, unless its types or its guard refuse it.
    pub(super) fn bind(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        accept: &Accept,
        start: usize,
    ) -> Result<(), Obstacle> {
        let (entry, variant) = (rewriter.rules.arm(accept.arm), &accept.variant);
        self.arm = entry.arm;
        let (graph, places) = (rewriter.graph(), rewriter.matches.places(start));
        self.seen = Seen::More;
        self.bind_types(graph, variant, places).ok_or(Obstacle::Types)?;
        let mut swapped = 0u16;
        for (slot, (class, source)) in self.classes.iter_mut().zip(&variant.sources).enumerate() {
            let source = source.ok_or(Obstacle::Types)?;
            *class = places[usize::from(source.place)];
            swapped |= u16::from(source.swapped) << slot;
        }
        // A mirrored predicate is a new node, which only a match that fires or a guard that reads it needs.
        let read = swapped & self.arm.source.read;
        self.mirror(rewriter, read);
        if rewriter.sizes.is_some() {
            let (graph, places) = (&mut rewriter.egraph.analysis, rewriter.matches.places(start));
            let ops = variant.inner.iter().map(|inner| inner.place).chain([0]);
            graph.note_matched(ops.map(|place| places[usize::from(place)]));
        }
        let (graph, places) = (rewriter.graph(), rewriter.matches.places(start));
        self.captured = [Flags::ALL; Arm::MAX_CAPTURES];
        for &(slot, place) in &variant.captures {
            let flags = &mut self.captured[usize::from(slot)];
            *flags = *flags & graph.node(places[usize::from(place)]).flags();
        }
        if let Some(guard) = self.arm.source.guard {
            let (arm, classes) = (self.arm, &self.classes);
            // A refusal that has added a node must be given each time, or the ids would vary.
            let seen = Cell::new(if read == 0 { Seen::RootType } else { Seen::More });
            let bound = Found { graph, arm, classes, is_refused: Cell::new(false), seen };
            let subject = Subject::Graph(&bound);
            let mut found = Match::new(subject, self.captured);
            // A guard is its author's code. If it panics, the arm does not fire.
            let holds = catch_unwind(AssertUnwindSafe(|| guard(&mut found)));
            (!bound.is_refused.get()).then_some(()).ok_or(Obstacle::Types)?;
            if !holds.map_err(|_| Obstacle::Guard("it does not panic"))? {
                self.seen = bound.seen.get();
                return Err(Obstacle::Guard(found.failed));
            }
            if !found.computed.is_empty() {
                self.computed = found.computed;
            }
        }
        self.mirror(rewriter, swapped & !read);
        let (graph, places) = (rewriter.graph(), rewriter.matches.places(start));
        self.is_equal =
            entry.is_equal && has_no_other_flags(graph, variant, places, &self.captured);
        (self.settles, self.exposed, self.is_refined) = (false, 0, Cell::new(false));
        // Real numbers know no undef, so the check of an inexact arm says nothing of repeating one.
        let may_differ =
            |slot: &usize| self.arm.repeats(*slot) && !graph.facts(self.classes[*slot]).never_undef;
        let is_inexact = !graph.is_machine && !entry.is_exact;
        let names = 1..if is_inexact { self.arm.source.names.len() } else { 0 };
        self.frozen = names.filter(may_differ).fold(0, |set, slot| set | 1 << slot);
        self.is_refined.set(self.frozen != 0);
        self.look_through(graph, variant, places).ok_or(Obstacle::SharedChoice)
    }

    /// Replaces the predicates in these slots by their mirror images.
    #[inline]
    fn mirror(&mut self, rewriter: &mut Rewriter<'_>, mut slots: u16) {
        while slots != 0 {
            let class = &mut self.classes[slots.trailing_zeros() as usize];
            *class = rewriter.swapped_predicate(*class);
            slots &= slots - 1;
        }
    }

    #[inline]
    fn bind_types(&mut self, graph: &Graph, variant: &Variant, places: &[Id]) -> Option<()> {
        let (domain, mut bound, mut has_computed) = (self.arm.domain(), 0u8, false);
        let type_at = |place: Place| graph.node(places[usize::from(place)]).ty();
        for &(place, expected) in &variant.typed {
            let TypeExpr::Variable(index, class) = expected else {
                has_computed = true;
                continue;
            };
            let ty = type_at(place).element();
            let known = self.types.get_mut(usize::from(index))?;
            let is_admitted = class.contains(ty) && domain.admits(index.into(), ty);
            if !is_admitted || (bound >> index & 1 == 1 && *known != ty) {
                if place == 0 && !is_admitted {
                    self.seen = Seen::RootType;
                }
                return None;
            }
            (*known, bound) = (ty, bound | 1 << index);
        }
        for &(place, expected) in if has_computed { &variant.typed[..] } else { &[] } {
            if let TypeExpr::Computed { .. } = expected {
                (expected.resolve(&self.types) == Some(type_at(place).element())).then_some(())?;
            }
        }
        domain.admits_match((0..variant.places).map(type_at), &graph.layout).then_some(())
    }

    /// Accounts for the ops below the root, or refuses to look through one.
    fn look_through(&mut self, graph: &Graph, variant: &Variant, places: &[Id]) -> Option<()> {
        let root = graph.node(places[0]);
        self.freed = root.op().cost();
        self.has_phi = root.op() == ops::phi::OP;
        self.anchor = (root.point() != Point::NONE && !self.has_phi).then_some(places[0]);
        self.reach = Reach::default();
        self.reach.include(root);
        // One bit for each place that is a phi or below one, where a pinned op may not have run.
        let mut joined = u64::from(self.has_phi);
        // One bit for each place whose value only the root needs.
        let mut private = 1u64;
        // Likewise for those that no earlier result has taken either.
        let mut unseen = 1u64;
        for inner in &variant.inner {
            let id = places[usize::from(inner.place)];
            let node = graph.node(id);
            let (is_below_phi, is_phi) =
                (joined >> inner.parent & 1 == 1, node.op() == ops::phi::OP);
            if is_below_phi && node.point() != Point::NONE {
                return None;
            }
            joined |= u64::from(is_below_phi || is_phi) << inner.place;
            self.has_phi |= is_phi;
            self.reach.include(node);
            let is_kept = || {
                let mut named =
                    variant.sources.iter().enumerate().filter(|(_, source)| {
                        source.is_some_and(|source| source.place == inner.place)
                    });
                named.any(|(slot, _)| self.arm.recipe().names >> slot & 1 == 1)
            };
            if private >> inner.parent & 1 == 1 && graph.uses(id) <= 1 && !is_kept() {
                private |= 1 << inner.place;
                self.freed += node.op().cost();
            }
            let class = graph.class(id);
            let is_unseen = unseen >> inner.parent & private >> inner.place & 1 == 1;
            let has_choice = class.has_settled || motion::is_nondeterministic(node);
            if is_unseen && !class.is_exposed {
                unseen |= 1 << inner.place;
                self.settles |= has_choice;
            } else if has_choice && !is_kept() {
                // Its other users would see one choice, and the result perhaps another.
                return None;
            } else {
                self.expose(graph, node, class.has_settled)?;
            }
            let is_later = |anchor: Id| graph.node(anchor).point() < node.point();
            if root.point() == Point::NONE
                && node.point() != Point::NONE
                && !is_phi
                && self.anchor.is_none_or(is_later)
            {
                self.anchor = Some(id);
            }
        }
        Some(())
    }

    /// Notes which operands of a shared op the result reads. It may read none if the op's other
    /// users have been given another choice than those operands make.
    fn expose(&mut self, graph: &Graph, shared: &Node, has_settled: bool) -> Option<()> {
        let (operands, used) = (graph.operands(shared), self.arm.recipe().names);
        for (slot, &class) in self.classes[..self.arm.source.names.len()].iter().enumerate() {
            let is_operand = || operands.iter().any(|&it| graph.find(it) == graph.find(class));
            if used >> slot & 1 == 1 && is_operand() {
                (!has_settled).then_some(())?;
                self.exposed |= 1 << slot;
            }
        }
        Some(())
    }

    /// Keeps the result from running anything at another point than the root's, for a guard that
    /// holds only there. Says whether the arm may fire for just one of the root's instructions.
    pub(super) fn confine(&mut self, is_root_pinned: bool) -> bool {
        self.anchor = self.anchor.filter(|_| is_root_pinned);
        self.reach = Reach::default();
        !self.settles
    }

    /// For an `equal` rule: why the result that was built only refines the root, if it does.
    pub(super) fn weakening(&self) -> Option<Weakening> {
        match (self.is_equal, self.is_refined.get()) {
            (false, _) => Some(Weakening::Flags),
            (true, true) => Some(Weakening::Refined),
            (true, false) => None,
        }
    }

    /// Adds one node of the result at the point that it needs.
    #[inline]
    pub(super) fn add(&self, rewriter: &mut Rewriter<'_>, mut node: Node) -> Option<Id> {
        let (op, graph, root) = (node.op(), rewriter.graph(), self.classes[0]);
        if !op.is_structural() {
            if rewriter.must_be_pinned(&node) {
                node = node.pinned(motion::point_for(rewriter, &node, self.anchor?, root)?);
            }
        } else if node.is_access() {
            return rewriter.build_access(node, root, self.reach);
        } else if op == ops::phi::OP {
            node = node.pinned(graph.class(node.operands()[0]).latest);
        } else if op == ops::getelementptr::OP {
            let is_sure = rewriter.sizes?.is_pointer_sure(node.ty());
            (is_sure && graph.node(node.operands()[2]).bits()? < STRIDE_LIMIT.into())
                .then_some(())?;
            let implied =
                if node.flags().contains(Flags::INBOUNDS) { Flags::NUSW } else { Flags::NONE };
            node = Node::new(op, node.ty(), node.flags() | implied, node.operands());
        } else if !rewriter.is_member_typed(&node) {
            return None;
        }
        Some(rewriter.add(node))
    }

    /// Adds the result. There is none if its types or lanes do not work out.
    pub(super) fn build(&self, rewriter: &mut Rewriter<'_>) -> Option<Id> {
        if !rewriter.graph().is_machine {
            (!self.has_phi || self.respects_phis(rewriter)).then_some(())?;
            self.claim_memories(rewriter)?;
        }
        let root = rewriter.graph().node(self.classes[0]).ty();
        let names = &self.classes[..self.arm.source.names.len()];
        if self.settles || self.exposed != 0 {
            rewriter.settlements += u32::from(self.settles);
            let graph = rewriter.graph_mut();
            graph.class_mut(names[0]).has_settled |= self.settles;
            let exposed = names.iter().enumerate().filter(|it| self.exposed >> it.0 & 1 == 1);
            exposed.for_each(|(_, &class)| graph.class_mut(class).is_exposed = true);
        }
        let settlements = rewriter.settlements;
        let result = self.add_result(rewriter)?;
        // A rule that simplified the result may have chosen afresh, on the root's behalf.
        if rewriter.settlements != settlements {
            rewriter.graph_mut().class_mut(names[0]).has_settled = true;
        }
        (rewriter.graph().node(result).ty() == root).then(|| rewriter.graph().find(result))
    }
}

/// Whether each matched op has only the flags that the pattern requires or captures.
fn has_no_other_flags(graph: &Graph, variant: &Variant, places: &[Id], captured: &[Flags]) -> bool {
    variant.inner.iter().map(|inner| inner.place).chain([0]).all(|place| {
        let required = variant.tests.iter().filter_map(|test| match *test {
            Test::Flags(at, flags) if at == place => Some(flags),
            _ => None,
        });
        let captures = variant.captures.iter().filter(|capture| capture.1 == place);
        let seen = required.chain(captures.map(|capture| captured[usize::from(capture.0)]));
        seen.fold(Flags::NONE, Flags::union)
            .contains(graph.node(places[usize::from(place)]).flags())
    })
}
