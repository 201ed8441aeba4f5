//! Reduced, ordered binary decision diagrams with complemented edges.
//!
//! Each boolean function has just one [`Edge`], so a function always holds if that is `TRUE`.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// The most nodes, whatever the effort. They take about 150 MB.
const MAX_NODES: usize = 1 << 22;

/// A variable's place in the order. The first is tested at the root.
pub(super) type Level = u32;

/// A boolean function: the index of a node, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge(u32);

impl Edge {
    pub(super) const FALSE: Edge = Edge(0);
    pub(super) const TRUE: Edge = Edge(1);

    pub(super) fn is_constant(self) -> bool {
        self <= Edge::TRUE
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(super) fn negated_if(self, condition: bool) -> Edge {
        Edge(self.0 ^ u32::from(condition))
    }
}

impl Not for Edge {
    type Output = Edge;

    fn not(self) -> Edge {
        self.negated_if(true)
    }
}

/// A test of one variable. The edge for when it is clear is never negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: Level,
    branches: [Edge; 2],
}

/// All functions return `None` once the steps have run out.
pub(super) struct Nodes {
    nodes: Vec<Node>,
    edges: FxHashMap<Node, Edge>,
    /// Recent operands and results of [`Nodes::select`]. An entry replaces any other of its hash.
    recent: Vec<([Edge; 3], Edge)>,
    pub(super) steps_left: u64,
}

impl Nodes {
    pub(super) fn new(steps: u64) -> Nodes {
        let leaf = Node { level: Level::MAX, branches: [Edge::FALSE; 2] };
        let recent = vec![Default::default(); 1 << 10];
        Nodes { nodes: vec![leaf], edges: FxHashMap::default(), recent, steps_left: steps }
    }

    /// The first variable that a function depends on.
    pub(super) fn level(&self, edge: Edge) -> Level {
        self.nodes[edge.0 as usize >> 1].level
    }

    /// What is left of a function when a variable is clear and when it is set. No variable that it
    /// depends on may come before that one.
    pub(super) fn branches(&self, edge: Edge, level: Level) -> [Edge; 2] {
        let node = self.nodes[edge.0 as usize >> 1];
        let [clear, set] = node.branches;
        let sign = edge.is_negated();
        if node.level == level { [clear.negated_if(sign), set.negated_if(sign)] } else { [edge; 2] }
    }

    /// The function with these branches, which depend only on later variables.
    pub(super) fn node(&mut self, level: Level, [clear, set]: [Edge; 2]) -> Option<Edge> {
        self.steps_left =
            self.steps_left.checked_sub(1).filter(|_| self.nodes.len() < MAX_NODES)?;
        if clear == set {
            return Some(clear);
        }
        let sign = clear.is_negated();
        let node = Node { level, branches: [clear.negated_if(sign), set.negated_if(sign)] };
        let edge = *self.edges.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Edge(2 * (self.nodes.len() as u32 - 1))
        });
        if self.nodes.len() > self.recent.len() {
            // A stale entry in the wrong slot is still true, and half of them are in the right one.
            self.recent.extend_from_within(..);
        }
        Some(edge.negated_if(sign))
    }

    pub(super) fn select(&mut self, test: Edge, then: Edge, otherwise: Edge) -> Option<Edge> {
        if test.is_negated() {
            return self.select(!test, otherwise, then);
        }
        let given = |edge: Edge, value: Edge| match edge {
            _ if edge == test => value,
            _ if edge == !test => !value,
            _ => edge,
        };
        let (then, otherwise) = (given(then, Edge::TRUE), given(otherwise, Edge::FALSE));
        if test == Edge::FALSE || then == otherwise {
            return Some(otherwise);
        } else if then.is_constant() && otherwise.is_constant() {
            return Some(test.negated_if(then == Edge::FALSE));
        }
        let sign = otherwise.is_negated();
        let key = [test, then.negated_if(sign), otherwise.negated_if(sign)];
        let hash = key.iter().fold(0u64, |hash, edge| {
            (hash ^ u64::from(edge.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
        }) as usize;
        let (known, result) = self.recent[hash & (self.recent.len() - 1)];
        if known == key {
            return Some(result.negated_if(sign));
        }
        let level = self.level(key[0]).min(self.level(key[1])).min(self.level(key[2]));
        let (a, b, c) = (
            self.branches(key[0], level),
            self.branches(key[1], level),
            self.branches(key[2], level),
        );
        let branches = [self.select(a[0], b[0], c[0])?, self.select(a[1], b[1], c[1])?];
        let result = self.node(level, branches)?;
        let slot = hash & (self.recent.len() - 1);
        self.recent[slot] = (key, result);
        Some(result.negated_if(sign))
    }

    pub(super) fn and(&mut self, a: Edge, b: Edge) -> Option<Edge> {
        self.select(a.min(b), a.max(b), Edge::FALSE)
    }

    pub(super) fn or(&mut self, a: Edge, b: Edge) -> Option<Edge> {
        self.and(!a, !b).map(Edge::not)
    }

    pub(super) fn xor(&mut self, a: Edge, b: Edge) -> Option<Edge> {
        self.select(a.min(b), !a.max(b), a.max(b))
    }

    /// Whether a function holds for some values of the variables that are `free`, by level.
    pub(super) fn exists(
        &mut self,
        edge: Edge,
        free: &[bool],
        done: &mut FxHashMap<Edge, Edge>,
    ) -> Option<Edge> {
        if let Some(&known) = done.get(&edge).or(edge.is_constant().then_some(&edge)) {
            return Some(known);
        }
        let level = self.level(edge);
        let [clear, set] = self.branches(edge, level);
        let [clear, set] = [self.exists(clear, free, done)?, self.exists(set, free, done)?];
        let result = match free[level as usize] {
            true => self.or(clear, set)?,
            false => self.node(level, [clear, set])?,
        };
        done.insert(edge, result);
        Some(result)
    }

    /// Variables that make a function hold if they alone are set. It must not be `FALSE`.
    pub(super) fn example(&self, mut edge: Edge) -> Vec<Level> {
        let mut levels = Vec::new();
        while !edge.is_constant() {
            let level = self.level(edge);
            let [clear, set] = self.branches(edge, level);
            levels.extend((clear == Edge::FALSE).then_some(level));
            edge = if clear == Edge::FALSE { set } else { clear };
        }
        levels
    }
}
