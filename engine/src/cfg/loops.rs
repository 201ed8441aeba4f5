//! Finds the natural loops of a function. It takes a body and its [`Cfg`], and gives [`Loops`]: the
//! header of each loop, the loop around it, and the innermost loop of each block.

use super::Cfg;
use crate::ir::{BlockId, Body};

crate::index_type! {
    /// A loop of one [`Loops`]. An inner loop's id is below that of every loop around it.
    pub LoopId
}

#[derive(Clone, Debug)]
struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    /// The preorder numbers of this loop and those inside it are `first..first + size`.
    first: u32,
    size: u32,
}

/// The natural loops of a body. A cycle with several entries is not one.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    reducible: bool,
}

impl Loops {
    /// Finds the loops, in near-linear time.
    pub fn new(body: &Body, cfg: &Cfg) -> Loops {
        let innermost = vec![None; body.blocks.len()];
        let mut found = Loops { loops: Vec::new(), innermost, reducible: true };
        let (mut pending, mut outermost) = (Vec::new(), Vec::new());
        for &header in cfg.reverse_postorder().iter().rev() {
            for &source in cfg.predecessors(header) {
                if cfg.dominates(header, source) {
                    pending.push(source);
                } else if cfg.position(source) > cfg.position(header) {
                    found.reducible = false;
                }
            }
            if !pending.is_empty() {
                found.gather(cfg, header, &mut pending, &mut outermost);
            }
        }
        found.number();
        found
    }

    /// Walks back from the latches in `pending`. `outermost` is a union-find forest that leads from
    /// each loop to the largest one found so far around it.
    fn gather(
        &mut self,
        cfg: &Cfg,
        header: BlockId,
        pending: &mut Vec<BlockId>,
        outermost: &mut Vec<LoopId>,
    ) {
        let id = LoopId::new(self.loops.len());
        self.loops.push(Loop { header, parent: None, depth: 1, first: 0, size: 1 });
        outermost.push(id);
        self.innermost[header.index()] = Some(id);
        while let Some(block) = pending.pop() {
            let Some(mut inner) = self.innermost[block.index()] else {
                self.innermost[block.index()] = Some(id);
                pending.extend_from_slice(cfg.predecessors(block));
                continue;
            };
            while outermost[inner.index()] != inner {
                let next = outermost[inner.index()];
                outermost[inner.index()] = outermost[next.index()];
                inner = next;
            }
            if inner != id {
                outermost[inner.index()] = id;
                self.loops[inner.index()].parent = Some(id);
                self.loops[inner.index()].first = self.loops[id.index()].size;
                self.loops[id.index()].size += self.loops[inner.index()].size;
                pending.extend_from_slice(cfg.predecessors(self.header(inner)));
            }
        }
    }

    /// Turns each `first` from an offset within the parent into a preorder number.
    fn number(&mut self) {
        let mut next = 0;
        for index in (0..self.loops.len()).rev() {
            if let Some(parent) = self.loops[index].parent {
                self.loops[index].first += self.loops[parent.index()].first;
                self.loops[index].depth += self.loops[parent.index()].depth;
            } else {
                self.loops[index].first = next;
                next += self.loops[index].size;
            }
        }
    }

    /// Every loop, each before the loops around it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        (0..self.loops.len()).map(LoopId::new)
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// The smallest loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id.index()].depth)
    }

    /// The block by which a loop is entered.
    #[inline]
    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id.index()].header
    }

    /// The smallest loop around a loop.
    #[inline]
    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id.index()].parent
    }

    /// Whether `block` is in the loop or one inside it.
    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let outer = &self.loops[id.index()];
        self.innermost(block).is_some_and(|inner| {
            self.loops[inner.index()].first.wrapping_sub(outer.first) < outer.size
        })
    }

    /// Whether every cycle is entered by one block alone.
    pub(crate) fn is_reducible(&self) -> bool {
        self.reducible
    }
}
