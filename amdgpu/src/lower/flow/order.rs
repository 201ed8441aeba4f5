//! Chooses the order of blocks. It takes a control-flow graph and its loops, and gives a
//! topological order in which each loop is contiguous.
//!
//! It also gives each block's *anchor*: the nearest dominator that is not inside a loop which the
//! block is outside of. Every lane that reaches a block has passed its anchor, so the anchor is
//! where the block's lane mask is set up.

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::ir::{BlockId, Body};

/// The order in which a wave visits the blocks. It is topological, and each loop is contiguous. So
/// is each block together with the blocks whose [anchor](Order::anchor) it is, directly or not.
pub(crate) struct Order {
    pub(crate) blocks: Vec<BlockId>,
    positions: Vec<u32>,
    anchors: Vec<BlockId>,
    /// For each block, the first block that is run by exactly the same lanes.
    leaders: Vec<BlockId>,
    /// For each block, the position after the last one that it anchors, directly or not.
    ends: Vec<u32>,
}

impl Order {
    pub(crate) fn new(body: &Body, cfg: &Cfg, loops: &Loops) -> Order {
        let count = body.blocks.len();
        let (mut anchors, mut sizes) = (vec![Body::ENTRY; count], vec![1u32; count]);
        let later = &cfg.reverse_postorder()[1..];
        for &block in later.iter().rev() {
            anchors[block.index()] = anchor(block, cfg, loops);
            sizes[anchors[block.index()].index()] += sizes[block.index()];
        }
        // A block and all that it anchors fill one range of positions. Each block takes the next
        // free part of its anchor's range.
        let (mut positions, mut ends) = (vec![0u32; count], vec![1u32; count]);
        let mut blocks = vec![Body::ENTRY; cfg.reverse_postorder().len()];
        for &block in later {
            let position = ends[anchors[block.index()].index()];
            ends[anchors[block.index()].index()] += sizes[block.index()];
            (positions[block.index()], ends[block.index()]) = (position, position + 1);
            blocks[position as usize] = block;
        }
        let leaders = body.block_ids().collect();
        let mut order = Order { blocks, positions, anchors, leaders, ends };
        order.find_leaders(body, loops);
        order
    }

    /// Finds the blocks that run with the same lanes as their anchor, such as the join of an
    /// if-else. A lane can miss a block only by an edge that jumps past it. So if no block between
    /// the anchor and the block has such an edge, and both are in the same loop, all lanes arrive.
    fn find_leaders(&mut self, body: &Body, loops: &Loops) {
        let own_reach = |block: BlockId| {
            body.successors(block).iter().map(|&next| self.position(next)).max().unwrap_or(0)
        };
        let own: Vec<u32> = body.block_ids().map(own_reach).collect();
        let mut whole = own.clone();
        for &block in self.blocks[1..].iter().rev() {
            let anchor = self.anchor(block).index();
            whole[anchor] = whole[anchor].max(whole[block.index()]);
        }
        let mut so_far = own;
        for &block in &self.blocks[1..] {
            let anchor = self.anchors[block.index()];
            if so_far[anchor.index()] <= self.positions[block.index()]
                && loops.innermost(anchor) == loops.innermost(block)
            {
                self.leaders[block.index()] = self.leaders[anchor.index()];
            }
            so_far[anchor.index()] = so_far[anchor.index()].max(whole[block.index()]);
        }
    }

    pub(crate) fn position(&self, block: BlockId) -> u32 {
        self.positions[block.index()]
    }

    /// The block's immediate dominator. If that lies in a loop which does not contain the block,
    /// the anchor is that loop's preheader instead.
    pub(crate) fn anchor(&self, block: BlockId) -> BlockId {
        self.anchors[block.index()]
    }

    /// The position after the loop that starts at `header`.
    pub(crate) fn loop_end(&self, header: BlockId) -> u32 {
        self.ends[header.index()]
    }

    /// Whether exactly the same lanes run two blocks, equally often.
    pub(crate) fn run_together(&self, a: BlockId, b: BlockId) -> bool {
        self.leaders[a.index()] == self.leaders[b.index()]
    }
}

fn anchor(block: BlockId, cfg: &Cfg, loops: &Loops) -> BlockId {
    let above = |block| cfg.immediate_dominator(block).unwrap_or(Body::ENTRY);
    let mut anchor = above(block);
    while let Some(left) = loops.innermost(anchor).filter(|&inner| !loops.contains(inner, block)) {
        anchor = above(loops.header(left));
    }
    anchor
}
