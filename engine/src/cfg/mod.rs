//! The analyses of control flow. [`Cfg`] takes a body, and gives the order of its blocks, their
//! predecessors and their dominators. [`Loops`] adds the loops.

mod dominators;
mod loops;
#[cfg(test)]
mod tests;

use dominators::Dominators;
pub use loops::{LoopId, Loops};

use crate::ir::{BlockId, Body};

/// Marks a block that the entry does not reach.
const UNREACHED: u32 = u32::MAX;

/// The shape of a body's control flow. It is stale once a terminator changes.
#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<BlockId>,
    /// Each block's place in `order`.
    position: Vec<u32>,
    /// Where each block's run of `predecessors` starts, and last where the final one ends.
    starts: Vec<u32>,
    predecessors: Vec<BlockId>,
    dominators: Dominators,
}

impl Cfg {
    /// Analyses a body, in near-linear time.
    pub fn new(body: &Body) -> Cfg {
        let order = reverse_postorder(body);
        let mut position = vec![UNREACHED; body.blocks.len()];
        let mut starts = vec![0u32; body.blocks.len() + 1];
        for (place, &block) in order.iter().enumerate() {
            position[block.index()] = place as u32;
            for successor in body.successors(block) {
                starts[successor.index()] += 1;
            }
        }
        let mut edges = 0;
        for start in &mut starts {
            edges += *start;
            *start = edges;
        }
        let mut predecessors = vec![Body::ENTRY; edges as usize];
        for &block in order.iter().rev() {
            for successor in body.successors(block) {
                starts[successor.index()] -= 1;
                predecessors[starts[successor.index()] as usize] = block;
            }
        }
        let mut cfg = Cfg { order, position, starts, predecessors, dominators: Default::default() };
        cfg.dominators = Dominators::new(&cfg);
        cfg
    }

    /// The reachable blocks, each before its successors but for those along a retreating edge.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.order
    }

    /// A block's place in [`Cfg::reverse_postorder`]. Unreachable blocks come after all others.
    #[inline]
    pub fn position(&self, block: BlockId) -> usize {
        self.position[block.index()] as usize
    }

    /// The reachable blocks that may go to `block`, once for each edge, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let index = block.index();
        &self.predecessors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position[block.index()] != UNREACHED
    }

    /// The nearest other block that dominates `block`; none for the entry and unreachable blocks.
    #[inline]
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let has_one = self.is_reachable(block) && block != Body::ENTRY;
        has_one.then(|| self.order[self.dominators.parent(self.position(block))])
    }

    /// Whether every path from the entry to `b` holds `a`, as it does if `b` is unreachable.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        !self.is_reachable(b)
            || self.is_reachable(a) && self.dominators.dominates(self.position(a), self.position(b))
    }

    /// The nearest block that dominates both, in logarithmic time.
    pub(crate) fn common_dominator(&self, a: BlockId, b: BlockId) -> BlockId {
        match (self.is_reachable(a), self.is_reachable(b)) {
            (true, true) => self.order[self.dominators.common(self.position(a), self.position(b))],
            (true, false) => a,
            (false, _) => b,
        }
    }
}

/// The reachable blocks in reverse postorder, with a branch's first target before its second
/// where the order leaves a choice.
pub fn reverse_postorder(body: &Body) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(body.blocks.len());
    if body.blocks.is_empty() {
        return order;
    }
    let mut seen = vec![false; body.blocks.len()];
    seen[Body::ENTRY.index()] = true;
    let mut stack = vec![(Body::ENTRY, body.successors(Body::ENTRY).iter())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.next_back() {
            Some(&next) if !seen[next.index()] => {
                seen[next.index()] = true;
                stack.push((next, body.successors(next).iter()));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
