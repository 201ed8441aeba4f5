//! The dominator tree. It takes the predecessors of each block, and gives a tree that answers
//! dominance in constant time and common dominators in logarithmic time. Blocks are named by their
//! positions in reverse postorder.

use super::Cfg;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: u32,
    /// A further ancestor, chosen in skew-binary steps so that any other is O(log n) hops away.
    jump: u32,
    depth: u32,
    /// The preorder numbers of the subtree are `first..first + size`.
    first: u32,
    size: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Dominators {
    nodes: Vec<Node>,
}

impl Dominators {
    /// Cooper, Harvey and Kennedy's iteration. One sweep is exact unless the flow is irreducible.
    pub(super) fn new(cfg: &Cfg) -> Dominators {
        let mut tree = Dominators { nodes: vec![Node::default(); cfg.order.len()] };
        tree.sweep_forward_edges(cfg);
        tree.number();
        if !tree.all_retreating_edges_close_loops(cfg) {
            while tree.refine(cfg) {}
            for node in 1..tree.nodes.len() {
                tree.attach(node, tree.parent(node));
            }
            tree.number();
        }
        tree
    }

    fn sweep_forward_edges(&mut self, cfg: &Cfg) {
        for (node, &block) in cfg.order.iter().enumerate().skip(1) {
            let sources = cfg.predecessors(block).iter().map(|&source| cfg.position(source));
            let parent = sources.filter(|&source| source < node).reduce(|a, b| self.meet(a, b));
            self.attach(node, parent.unwrap_or(0));
        }
    }

    fn all_retreating_edges_close_loops(&self, cfg: &Cfg) -> bool {
        cfg.order.iter().enumerate().all(|(node, &block)| {
            let mut sources = cfg.predecessors(block).iter().map(|&source| cfg.position(source));
            sources.all(|source| source < node || self.dominates(node, source))
        })
    }

    /// Corrects the parents in one sweep over all edges, walking up the tree one step at a time.
    /// Returns whether any parent changed.
    fn refine(&mut self, cfg: &Cfg) -> bool {
        let mut changed = false;
        for (node, &block) in cfg.order.iter().enumerate().skip(1) {
            let mut parent = self.parent(node);
            for &source in cfg.predecessors(block) {
                let mut other = cfg.position(source);
                while other != parent {
                    let later = if other > parent { &mut other } else { &mut parent };
                    *later = self.parent(*later);
                }
            }
            changed |= parent != self.parent(node);
            self.nodes[node].parent = parent as u32;
        }
        changed
    }

    fn attach(&mut self, node: usize, parent: usize) {
        let above = self.nodes[parent];
        let hop = self.nodes[above.jump as usize];
        let even = above.depth - hop.depth == hop.depth - self.depth(hop.jump as usize);
        let jump = if even { hop.jump } else { parent as u32 };
        self.nodes[node] =
            Node { parent: parent as u32, jump, depth: above.depth + 1, ..Node::default() };
    }

    /// Numbers the tree in preorder. A parent's position is below its children's.
    fn number(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.size = 1);
        for node in (1..self.nodes.len()).rev() {
            let parent = self.parent(node);
            self.nodes[node].first = self.nodes[parent].size;
            self.nodes[parent].size += self.nodes[node].size;
        }
        for node in 1..self.nodes.len() {
            self.nodes[node].first += self.nodes[self.parent(node)].first;
        }
    }

    /// The common ancestor in a tree that is not numbered yet.
    fn meet(&self, a: usize, b: usize) -> usize {
        let depth = self.depth(a).min(self.depth(b));
        let level = |node| self.climb(node, |ancestor| self.depth(ancestor) < depth + 1);
        let (mut a, mut b) = (level(a), level(b));
        while a != b {
            let (left, right) = (self.nodes[a], self.nodes[b]);
            (a, b) = if left.jump == right.jump {
                (left.parent as usize, right.parent as usize)
            } else {
                (left.jump as usize, right.jump as usize)
            };
        }
        a
    }

    /// The nearest ancestor that passes a test. If a node passes the test, all its ancestors must
    /// pass it too.
    #[inline]
    fn climb(&self, mut node: usize, passes: impl Fn(usize) -> bool) -> usize {
        while !passes(node) {
            let jump = self.nodes[node].jump as usize;
            node = if passes(jump) { self.parent(node) } else { jump };
        }
        node
    }

    #[inline]
    pub(super) fn parent(&self, node: usize) -> usize {
        self.nodes[node].parent as usize
    }

    #[inline]
    pub(super) fn depth(&self, node: usize) -> u32 {
        self.nodes[node].depth
    }

    #[inline]
    pub(super) fn dominates(&self, a: usize, b: usize) -> bool {
        self.nodes[b].first.wrapping_sub(self.nodes[a].first) < self.nodes[a].size
    }

    pub(super) fn common(&self, a: usize, b: usize) -> usize {
        self.climb(a.min(b), |ancestor| self.dominates(ancestor, a.max(b)))
    }
}
