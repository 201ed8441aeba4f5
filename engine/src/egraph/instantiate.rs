//! From one match of an arm to its result in the e-graph.

use egg::Id;
use smallvec::SmallVec;

use super::motion;
use super::rewrite::Rewriter;
use crate::graph::{Graph, Node, Point};
use crate::ir::{Constant, Type};
use crate::op::{Flags, Op, Shape, TypeExpr};
use crate::ops;
use crate::pattern::{TermId, TermKind, literal_bits};
use crate::rule::Arm;
use crate::rule::guard::{Computed, Match, Subject};
use crate::rule::tree::Accept;
use crate::rule::variant::{Test, Variant};
use crate::trace::Obstacle;

/// A match whose types agree and whose guard holds.
pub(super) struct Instance {
    arm: &'static Arm,
    classes: [Id; Arm::MAX_NAMES],
    types: [Type; Arm::MAX_TYPES],
    captured: [Flags; Arm::MAX_CAPTURES],
    computed: SmallVec<[Computed; 4]>,
    /// The matched node whose position the result's pinned ops take.
    anchor: Option<Id>,
    /// The cost of the matched nodes that only the root uses, and of the root.
    pub(super) freed: u32,
    /// The rule is `equal`, and no matched op has a flag that the arm was not checked with.
    pub(super) is_equal: bool,
    /// The result need not make the choice that a matched op below the root makes.
    settles: bool,
    /// A bit for each name that the result takes from under an op that has other users.
    exposed: u16,
}

impl Instance {
    /// Room for a match of an arm. It is large, so one is filled in place for each match in turn.
    pub(super) fn new(arm: &'static Arm) -> Instance {
        Instance {
            arm,
            classes: [Id::default(); Arm::MAX_NAMES],
            types: [Type::VOID; Arm::MAX_TYPES],
            captured: [Flags::ALL; Arm::MAX_CAPTURES],
            computed: SmallVec::new(),
            anchor: None,
            freed: 0,
            is_equal: false,
            settles: false,
            exposed: 0,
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
        self.bind_types(rewriter.graph(), variant, &rewriter.matches.places[start..])
            .ok_or(Obstacle::Types)?;
        for (class, source) in self.classes.iter_mut().zip(&variant.sources) {
            let source = source.ok_or(Obstacle::Types)?;
            let id = rewriter.matches.places[start + usize::from(source.place)];
            *class = if source.swapped { rewriter.swapped_predicate(id) } else { id };
        }
        let (graph, places) = (rewriter.graph(), &rewriter.matches.places[start..]);
        self.captured = [Flags::ALL; Arm::MAX_CAPTURES];
        for &(slot, place) in &variant.captures {
            let flags = &mut self.captured[usize::from(slot)];
            *flags = *flags & graph.node(places[usize::from(place)]).flags();
        }
        if let Some(guard) = self.arm.source.guard {
            let subject = Subject::Graph(graph, &self.classes);
            let mut found = Match::new(subject, self.captured);
            guard(&mut found).then_some(()).ok_or(Obstacle::Guard(found.failed))?;
            self.computed.clear();
            found.computed.iter().for_each(|&value| self.computed.push(value));
        }
        self.is_equal =
            entry.rule.is_equal() && has_no_other_flags(graph, variant, places, &self.captured);
        (self.settles, self.exposed) = (false, 0);
        self.look_through(graph, variant, places).ok_or(Obstacle::SharedChoice)
    }

    fn bind_types(&mut self, graph: &Graph, variant: &Variant, places: &[Id]) -> Option<()> {
        let mut bound = 0u8;
        for &(place, expected) in &variant.typed {
            let TypeExpr::Variable(index, class) = expected else { continue };
            let ty = graph.node(places[usize::from(place)]).ty().element();
            let known = self.types.get_mut(usize::from(index))?;
            if !class.contains(ty) || (bound >> index & 1 == 1 && *known != ty) {
                return None;
            }
            (*known, bound) = (ty, bound | 1 << index);
        }
        Some(())
    }

    /// Accounts for the ops below the root, or refuses to look through one.
    fn look_through(&mut self, graph: &Graph, variant: &Variant, places: &[Id]) -> Option<()> {
        let root = graph.node(places[0]);
        self.freed = root.op().cost();
        self.anchor = (root.point() != Point::NONE).then_some(places[0]);
        // One bit for each place whose value only the root needs.
        let mut private = 1u64;
        // Likewise for those that no earlier result has taken either.
        let mut unseen = 1u64;
        for inner in &variant.inner {
            let id = places[usize::from(inner.place)];
            let node = graph.node(id);
            let is_kept = || {
                let mut named =
                    variant.sources.iter().enumerate().filter(|(_, source)| {
                        source.is_some_and(|source| source.place == inner.place)
                    });
                named.any(|(slot, _)| self.arm.result_uses(slot))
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
        let operands = graph.operands(shared);
        for (slot, &class) in self.classes[..self.arm.source.names.len()].iter().enumerate() {
            let is_operand = operands.iter().any(|&it| graph.find(it) == graph.find(class));
            if is_operand && self.arm.result_uses(slot) {
                (!has_settled).then_some(())?;
                self.exposed |= 1 << slot;
            }
        }
        Some(())
    }

    /// Adds the result. There is none if its types or lanes do not work out.
    pub(super) fn build(&self, rewriter: &mut Rewriter<'_>) -> Option<Id> {
        let root = rewriter.graph().node(self.classes[0]).ty();
        let names = &self.classes[..self.arm.source.names.len()];
        if self.settles || self.exposed != 0 {
            let graph = rewriter.graph_mut();
            graph.class_mut(names[0]).has_settled |= self.settles;
            let exposed = names.iter().enumerate().filter(|it| self.exposed >> it.0 & 1 == 1);
            exposed.for_each(|(_, &class)| graph.class_mut(class).is_exposed = true);
        }
        let has_vectors =
            names.iter().any(|&class| rewriter.graph().node(class).ty().lanes().is_some());
        let result = Builder { instance: self, rewriter, built: SmallVec::new(), has_vectors }
            .term(self.arm.result, root.lanes())?;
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

type Lanes = Option<u32>;

struct Builder<'a, 'r> {
    instance: &'a Instance,
    rewriter: &'a mut Rewriter<'r>,
    /// The terms that are done. A result has few.
    built: SmallVec<[(TermId, Id); 16]>,
    has_vectors: bool,
}

impl Builder<'_, '_> {
    /// Builds a term. `lanes` are those that its user would have it take, if it leaves them open.
    fn term(&mut self, id: TermId, lanes: Lanes) -> Option<Id> {
        let instance = self.instance;
        let term = instance.arm.term(id);
        let element = match term.ty {
            TypeExpr::Exact(ty) => ty,
            TypeExpr::Variable(index, _) => instance.types[usize::from(index)],
        };
        let ty = element.with_lanes(lanes);
        let class = match &term.kind {
            TermKind::Int(_) | TermKind::Float(_) => {
                return Some(self.rewriter.add_bits(ty, literal_bits(&term.kind, ty)?));
            }
            TermKind::Poison => return Some(self.rewriter.add_constant(ty, &Constant::Poison)),
            TermKind::Undef => return Some(self.rewriter.add_constant(ty, &Constant::Undef)),
            &TermKind::Computed(slot) => {
                let bits = instance.computed[usize::from(slot)].to_bits(ty)?.known()?;
                return Some(self.rewriter.add_bits(ty, bits));
            }
            _ if let Some(again) = self.built(id) => {
                // The result uses it twice, so nothing in the result has it to itself.
                let class = self.rewriter.graph_mut().class_mut(again);
                class.uses = class.uses.max(2);
                return Some(again);
            }
            &TermKind::Variable(slot) => instance.classes[usize::from(slot)],
            TermKind::Apply { op, operands, flags } => {
                let lanes =
                    if self.has_vectors { self.own_lanes(id).unwrap_or(lanes) } else { None };
                self.apply(
                    *op,
                    operands,
                    element.with_lanes(lanes),
                    flags.evaluate(*op, &instance.captured),
                )?
            }
            _ => return None,
        };
        self.built.push((id, class));
        Some(class)
    }

    fn built(&self, id: TermId) -> Option<Id> {
        self.built.iter().find(|(term, _)| *term == id).map(|&(_, class)| class)
    }

    /// The lanes that a term has whatever its user wants.
    fn own_lanes(&self, id: TermId) -> Option<Lanes> {
        let lanes_of = |class: Id| Some(self.rewriter.graph().node(class).ty().lanes());
        match &self.instance.arm.term(id).kind {
            _ if let Some(class) = self.built(id) => lanes_of(class),
            &TermKind::Variable(slot) => lanes_of(self.instance.classes[usize::from(slot)]),
            TermKind::Apply { op, operands, .. } => match op.shape() {
                Shape::Lanewise => {
                    let first = usize::from(*op == ops::select::OP);
                    let data = operands
                        .iter()
                        .enumerate()
                        .skip(first)
                        .filter(|&(index, _)| !op.is_immediate(index));
                    let lanes = data.filter_map(|(_, &operand)| self.own_lanes(operand)).next();
                    lanes.or_else(|| self.own_lanes(*operands.first()?).filter(Option::is_some))
                }
                Shape::LikeOperand(index) => self.own_lanes(operands[usize::from(index)]),
                Shape::Whole => None,
                _ => Some(None),
            },
            _ => None,
        }
    }

    fn apply(&mut self, op: Op, operands: &[TermId], ty: Type, flags: Flags) -> Option<Id> {
        let mut classes = SmallVec::<[Id; Node::SLOTS]>::new();
        for (index, &operand) in operands.iter().enumerate() {
            let follows = match op.shape() {
                Shape::Lanewise => !op.is_immediate(index),
                shape => shape == Shape::LikeOperand(index as u8),
            };
            classes.push(self.term(operand, ty.lanes().filter(|_| follows))?);
        }
        let type_of = |&class: &Id| self.rewriter.graph().node(class).ty();
        let types = || classes.iter().map(type_of).collect::<SmallVec<[Type; Node::SLOTS]>>();
        if self.has_vectors && !op.is_machine() && !op.accepts_lanes(&types(), ty) {
            return None;
        }
        if let Some(direction) = op.resizing() {
            let from = type_of(&classes[0]);
            if from == ty {
                return Some(classes[0]);
            }
            if ty.scalar_bits().cmp(&from.scalar_bits()) != direction {
                return None;
            }
        }
        let mut node = self.rewriter.node(op, ty, flags, &classes);
        if self.rewriter.must_be_pinned(&node) {
            node = node.pinned(motion::point_for(
                self.rewriter,
                &node,
                self.instance.anchor?,
                self.instance.classes[0],
            )?);
        }
        let id = self.rewriter.add(node);
        Some(self.rewriter.graph().best(id))
    }
}
