//! A dense index of every node and class, with their facts and refinement edges.
//!
//! egg finds a class through a hash table. This is egg's analysis, so it is told of each new node
//! and each union, and it gives matching and extraction a node, its class and its facts in one
//! array access.

use std::borrow::Cow;

use egg::{DidMerge, Id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Uniformity;
use super::facts::{Facts, facts_of};
use super::memory::{Source, Span};
use super::node::{Node, Point, Slots, leaf};
use crate::ir::{Constant, DataLayout, Type};
use crate::semantics::{Bits, FloatMode};

/// The e-graph of one function.
pub type EGraph = egg::EGraph<Node, Graph>;

/// A node's place in its class.
#[derive(Clone, Copy, Debug)]
struct Member {
    leader: Id,
    /// The next node of its class, in a ring. Those of the older of two merged classes come first.
    next: Id,
    /// In a leader: the node at which the ring ends.
    last: Id,
}

/// What is kept for each node. The fields from `facts` on count only in a class's leader.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The last position that this node depends on.
    pub(crate) own_latest: Point,
    pub(crate) facts: Facts,
    /// The last position that the class depends on. Our rules keep its nodes agreed in this, so
    /// that any of them is in scope wherever the class is used. A plain egg rewrite may not.
    pub(crate) latest: Point,
    /// The first instruction that computes it.
    pub(crate) home: Point,
    pub(crate) uses: u32,
    /// The cost of the ops in it that no instruction computes yet.
    pub(crate) fresh: u32,
    /// A rule has looked through a choice that nothing but this class saw.
    pub(crate) has_settled: bool,
    /// A rule has given it a user that `uses` does not count.
    pub(crate) is_exposed: bool,
    /// Some edge from it is transparent.
    pub(crate) has_variants: bool,
    /// For a memory, how accesses use it.
    pub(crate) span: Span,
    /// The refinement that new users get in its place.
    pub(crate) forward: Option<Id>,
    first_edge: u32,
}

/// The index that ends a list of edges.
const NO_EDGE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Edge {
    target: Id,
    next: u32,
    /// Patterns look through it. Its two ends are equal unless its source is poison.
    is_transparent: bool,
}

/// Two classes stand to each other as the predicate of `icmp` with this code says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relation {
    pub(crate) left: Id,
    pub(crate) code: u128,
    pub(crate) right: Id,
}

/// How much is known of the data layout of a function's module.
#[derive(Clone, Debug)]
pub(crate) enum KnownLayout {
    /// The module states it, or its target does.
    Stated(DataLayout),
    /// Whoever reads the output may assume another. Only pointers of 64 bits are sure to be that wide.
    Assumed(DataLayout),
    /// Nothing is known of pointers.
    Bytes { is_little_endian: bool },
}

/// Every node and class of an [`EGraph`], with what is known of each.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    /// It ends with the last node that a union has touched, so most functions have none.
    members: Vec<Member>,
    edges: Vec<Edge>,
    listed: Vec<Constant>,
    listed_index: FxHashMap<Constant, usize>,
    /// What `range` attributes and metadata say of inputs.
    pub(crate) ranges: FxHashMap<Id, (u128, u128)>,
    /// What holds at one instruction, while its guards are asked. Otherwise there is none.
    pub(crate) relations: Vec<Relation>,
    /// Where the pointers that are leaves come from.
    pub(crate) sources: FxHashMap<Id, Source>,
    /// The loads and stores of the match whose guard is running.
    pub(crate) matched_accesses: Vec<Node>,
    /// The function's own loads, by memory, address and type.
    loads: FxHashMap<(Id, Id, Type), Id>,
    /// By point: how many loops are around it. It is empty unless the result is machine code.
    pub(crate) loop_depths: Vec<u8>,
    mode: FloatMode,
    pub(crate) layout: KnownLayout,
    /// The result is machine code, in which nothing is undef and nothing traps.
    pub(crate) is_machine: bool,
    pub(crate) is_thorough: bool,
    /// Some edge is transparent.
    pub(crate) has_variants: bool,
    pub(crate) uniformity: fn(&Node, Uniformity) -> Uniformity,
}

impl Graph {
    pub(crate) fn new(mode: FloatMode, capacity: usize) -> Graph {
        Graph {
            nodes: Vec::with_capacity(capacity),
            entries: Vec::with_capacity(capacity),
            members: Vec::new(),
            edges: Vec::with_capacity(capacity / 2),
            listed: Vec::new(),
            listed_index: FxHashMap::default(),
            ranges: FxHashMap::default(),
            relations: Vec::new(),
            sources: FxHashMap::default(),
            matched_accesses: Vec::new(),
            loads: FxHashMap::default(),
            loop_depths: Vec::new(),
            mode,
            layout: KnownLayout::Bytes { is_little_endian: true },
            is_machine: false,
            is_thorough: false,
            has_variants: false,
            uniformity: |_, operands| operands,
        }
    }

    /// The floating-point mode of the function.
    pub fn mode(&self) -> FloatMode {
        self.mode
    }

    /// Whether the result will be machine code, in which nothing is undef.
    #[inline]
    pub fn is_machine(&self) -> bool {
        self.is_machine
    }

    /// Whether the search has reached the sweeps of `-O3`, in which rules that seldom pay may fire too.
    pub fn is_thorough(&self) -> bool {
        self.is_thorough
    }

    /// The number of nodes. Their ids are those below it.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node that was given this id.
    #[inline]
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id)]
    }

    /// The operands of a node's op, however many it has. For one of several results, they are those
    /// of the op that computes it.
    #[inline]
    pub fn operands<'a>(&'a self, node: &'a Node) -> Cow<'a, [Id]> {
        match node.holds() {
            Slots::Direct => node.operands().into(),
            _ => self.gather_operands(node).into(),
        }
    }

    /// The operands of a node's instruction. That of one result takes the op that computes it.
    #[inline]
    pub(crate) fn instruction_operands<'a>(&'a self, node: &'a Node) -> Cow<'a, [Id]> {
        match node.holds() {
            Slots::Wide => self.gather_operands(node).into(),
            _ => node.operands().into(),
        }
    }

    #[cold]
    fn gather_operands<'a>(&'a self, mut node: &'a Node) -> Vec<Id> {
        let mut operands = Vec::new();
        loop {
            operands.extend(node.operands());
            match operands.pop_if(|_| node.holds() != Slots::Direct) {
                Some(rest) => node = self.node(rest),
                None => return operands,
            }
        }
    }

    /// The id that stands for the class of a node.
    #[inline]
    pub fn find(&self, id: Id) -> Id {
        self.members.get(usize::from(id)).map_or(id, |member| member.leader)
    }

    /// The id of each node in a class, starting with the oldest.
    #[inline]
    pub fn members(&self, class: Id) -> impl Iterator<Item = Id> {
        let class = self.find(class);
        let last = self.members.get(usize::from(class)).map_or(class, |leader| leader.last);
        let mut previous = Some(last);
        std::iter::from_fn(move || {
            let id = self.next_member(previous?);
            previous = (id != last).then_some(id);
            Some(id)
        })
    }

    /// Whether a class is sure to have no node but the one with its own id.
    #[inline]
    pub(crate) fn is_alone(&self, class: Id) -> bool {
        usize::from(class) >= self.members.len()
    }

    /// The node after this one in its class's ring.
    #[inline]
    fn next_member(&self, id: Id) -> Id {
        self.members.get(usize::from(id)).map_or(id, |member| member.next)
    }

    /// The classes that refine this one, newest first.
    #[inline]
    pub fn refinements(&self, class: Id) -> impl Iterator<Item = Id> {
        self.edges_from(class).map(|edge| self.find(edge.target))
    }

    #[inline]
    fn edges_from(&self, class: Id) -> impl Iterator<Item = Edge> {
        let mut next = self.class(class).first_edge;
        std::iter::from_fn(move || {
            self.edges.get(next as usize).inspect(|it| next = it.next).copied()
        })
    }

    /// The classes that one or two transparent edges lead to, the oldest first.
    pub(crate) fn variants(&self, class: Id) -> SmallVec<[Id; 8]> {
        let next = |class: Id| {
            let transparent = self.edges_from(class).filter(|edge| edge.is_transparent);
            transparent.map(|edge| self.find(edge.target))
        };
        let near_and_far = next(class).flat_map(|near| next(near).chain([near]));
        let mut variants: SmallVec<[Id; 8]> =
            near_and_far.filter(|&it| it != self.find(class)).collect();
        variants.sort_unstable();
        variants.dedup();
        variants
    }

    /// Lets patterns look through the edge that was added last, which must lead from `source`.
    pub(crate) fn make_transparent(&mut self, source: Id) {
        self.class_mut(source).has_variants = true;
        self.has_variants = true;
        self.edges.last_mut().into_iter().for_each(|edge| edge.is_transparent = true);
    }

    /// How many loops are around the place where a class is computed, once it has left those loops
    /// in which it does not change. It is zero unless the result is machine code.
    #[inline]
    pub fn loop_depth(&self, class: Id) -> u32 {
        self.loop_depths.get(self.class(class).latest.index()).map_or(0, |&depth| depth.into())
    }

    /// What is known of a class.
    #[inline]
    pub fn facts(&self, class: Id) -> &Facts {
        &self.class(class).facts
    }

    /// How many operands of the function's instructions are this class. Zero for what only rules made.
    #[inline]
    pub fn uses(&self, class: Id) -> u32 {
        self.class(class).uses
    }

    /// The range that an input is declared to be in, as [`crate::ir::Value::range`] gives it.
    pub(crate) fn declared_range(&self, class: Id) -> Option<(u128, u128)> {
        self.ranges.get(&class).copied()
    }

    /// The node of an instruction that loads this type from this address of this memory.
    pub(crate) fn load_of(&self, memory: Id, address: Id, ty: Type) -> Option<Id> {
        self.loads.get(&(self.find(memory), self.find(address), ty)).copied()
    }

    /// Keeps the accesses among the nodes of a match.
    pub(crate) fn note_matched(&mut self, nodes: impl Iterator<Item = Id>) {
        let nodes = nodes.map(|id| &self.nodes[usize::from(id)]);
        self.matched_accesses.clear();
        self.matched_accesses.extend(nodes.filter(|node| node.is_access()));
    }

    pub(crate) fn note_load(&mut self, load: Id) {
        let node = self.node(load);
        let key = (self.find(node.operands()[0]), self.find(node.operands()[1]), node.ty());
        self.loads.insert(key, load);
    }

    /// The bits of a scalar or splat constant.
    #[inline]
    pub fn bits(&self, class: Id) -> Option<Bits> {
        let node = self.node(class);
        node.bits().map(|bits| Bits::new(node.ty().scalar_bits(), bits))
    }

    /// The constant that a class is. A constant is always alone in its class.
    pub fn constant(&self, class: Id) -> Option<Constant> {
        self.constant_of(self.node(class))
    }

    pub(crate) fn constant_of(&self, node: &Node) -> Option<Constant> {
        match node.op() {
            op if op == leaf::constant::OP => Some(Constant::Bits(node.payload())),
            op if op == leaf::poison::OP => Some(Constant::Poison),
            op if op == leaf::undef::OP => Some(Constant::Undef),
            op if op == leaf::listed::OP => Some(self.listed[node.payload() as usize].clone()),
            _ => None,
        }
    }

    /// The leaf for a constant.
    pub(crate) fn constant_node(&mut self, ty: Type, constant: &Constant) -> Node {
        match constant {
            &Constant::Bits(bits) => Node::constant(ty, bits),
            Constant::Poison => Node::leaf(leaf::poison::OP, ty, 0),
            Constant::Undef => Node::leaf(leaf::undef::OP, ty, 0),
            other => {
                let index = *self.listed_index.entry(other.clone()).or_insert_with(|| {
                    self.listed.push(other.clone());
                    self.listed.len() - 1
                });
                Node::leaf(leaf::listed::OP, ty, index as u128)
            }
        }
    }

    #[inline]
    pub(crate) fn class(&self, id: Id) -> &Entry {
        &self.entries[usize::from(self.find(id))]
    }

    #[inline]
    pub(crate) fn class_mut(&mut self, id: Id) -> &mut Entry {
        let leader = self.find(id);
        &mut self.entries[usize::from(leader)]
    }

    /// Whether a node can be computed wherever its class is used.
    #[inline]
    pub(crate) fn is_in_scope(&self, node: Id) -> bool {
        self.entries[usize::from(node)].own_latest <= self.class(node).latest
    }

    /// The class that a new user of this one should use.
    #[inline]
    pub(crate) fn best(&self, mut class: Id) -> Id {
        while let Some(better) = self.class(class).forward {
            class = better;
        }
        self.find(class)
    }

    /// Records that `target` refines `source`, and says whether that is news.
    #[inline]
    pub(crate) fn add_refinement(&mut self, source: Id, target: Id) -> bool {
        let target = self.find(target);
        if self.find(source) == target || self.refinements(source).any(|known| known == target) {
            return false;
        }
        let index = self.edges.len() as u32;
        let next = std::mem::replace(&mut self.class_mut(source).first_edge, index);
        self.edges.push(Edge { target, next, is_transparent: false });
        true
    }

    /// Adds a node in a class of its own.
    pub(crate) fn push(&mut self, node: &Node) -> Id {
        let entry = self.entry(node);
        self.entries.push(entry);
        self.nodes.push(*node);
        Id::from(self.nodes.len() - 1)
    }

    #[inline]
    fn entry(&self, node: &Node) -> Entry {
        let (mut latest, mut fresh, mut uniformity) =
            (node.point(), node.op().cost(), Uniformity::Scalar);
        for &operand in node.operands() {
            let operand = self.class(operand);
            latest = latest.max(operand.latest);
            fresh = fresh.saturating_add(operand.fresh);
            uniformity = uniformity.max(operand.facts.uniformity);
        }
        let mut facts = facts_of(self, node);
        facts.uniformity =
            if node.is_link() { uniformity } else { (self.uniformity)(node, uniformity) };
        let (home, forward, first_edge) = (Point::NONE, None, NO_EDGE);
        Entry {
            own_latest: latest,
            facts,
            latest,
            home,
            uses: 0,
            has_settled: false,
            is_exposed: false,
            has_variants: false,
            span: Span::default(),
            fresh,
            forward,
            first_edge,
        }
    }

    fn absorb(&mut self, leader: Id, other: Id) {
        let edges: Vec<Edge> = self.edges_from(other).collect();
        let untouched = (self.members.len()..=usize::from(leader.max(other))).map(Id::from);
        self.members.extend(untouched.map(|id| Member { leader: id, next: id, last: id }));
        let mut member = other;
        loop {
            self.members[usize::from(member)].leader = leader;
            member = self.next_member(member);
            if member == other {
                break;
            }
        }
        let absorbed = self.entries[usize::from(other)].clone();
        let kept = &mut self.entries[usize::from(leader)];
        kept.facts.combine(&absorbed.facts);
        kept.latest = kept.latest.min(absorbed.latest);
        kept.home = if kept.home == Point::NONE { absorbed.home } else { kept.home };
        kept.uses += absorbed.uses;
        kept.has_settled |= absorbed.has_settled;
        kept.is_exposed |= absorbed.is_exposed;
        kept.span.combine(absorbed.span);
        kept.fresh = kept.fresh.min(absorbed.fresh);
        // The two forwards might lead to each other. Their edges remain.
        kept.forward = None;
        let lasts = [leader, other].map(|id| self.members[usize::from(id)].last);
        let firsts = lasts.map(|last| self.next_member(last));
        self.members[usize::from(lasts[0])].next = firsts[1];
        self.members[usize::from(lasts[1])].next = firsts[0];
        self.members[usize::from(leader)].last = lasts[usize::from(firsts[0] < firsts[1])];
        for edge in edges {
            if self.add_refinement(leader, edge.target) && edge.is_transparent {
                self.make_transparent(leader);
            }
        }
    }
}

/// Facts are worked out when a node is added and pooled when classes merge. They are not sent up
/// to existing users; the next round's fresh e-graph has them there.
impl egg::Analysis<Node> for Graph {
    /// The class's leader.
    type Data = Id;

    fn make(egraph: &mut EGraph, node: &Node, id: Id) -> Id {
        // The index may have had the node before egg did.
        if usize::from(id) == egraph.analysis.node_count() {
            egraph.analysis.push(node);
        }
        id
    }

    fn remake(egraph: &mut EGraph, _: &Node, id: Id) -> Id {
        egraph.analysis.find(id)
    }

    fn merge(&mut self, leader: &mut Id, other: Id) -> DidMerge {
        if *leader != other {
            self.absorb(*leader, other);
        }
        DidMerge(false, false)
    }
}
