//! Drops branches that go nowhere, and brings far targets within reach. It takes machine code in
//! its final layout. A branch has a 16-bit offset, so a far one hops along *islands*: groups of
//! `s_branch` instructions that are inserted at intervals.

use std::collections::BTreeMap;

use crate::target::isa::{self, Format};
use crate::target::mir::{Block, BlockId, Function, Inst, Operand};

/// How many instructions a branch can always skip. Its offset reaches 2^15 words, and an
/// instruction takes at most three.
const REACH: usize = (1 << 15) / 3;
/// The number of instructions from one island to the next. The rest of a branch's reach is left for
/// the islands themselves.
const SPACING: usize = REACH / 3;

/// Drops each branch to where control would fall anyway.
pub(super) fn drop_needless(function: &mut Function) {
    // The blocks after the current one and up to this one all start at the same instruction.
    let mut last_alike = function.blocks.len();
    for (index, block) in function.blocks.iter_mut().enumerate().rev() {
        let falls_there = |target: BlockId| (index + 1..=last_alike).contains(&target.index());
        while block.insts.pop_if(|last| last.target().is_some_and(falls_there)).is_some() {}
        if !block.insts.is_empty() {
            last_alike = index;
        }
    }
}

/// Brings every branch within reach of its target. A far branch hops along *islands*, which are
/// groups of `s_branch` instructions between stretches of code. This needs no register.
pub(crate) fn shorten(function: &mut Function) {
    if function.blocks.iter().map(|block| block.insts.len()).sum::<usize>() < REACH {
        return;
    }
    let (pieces, starts) = cut(std::mem::take(&mut function.blocks));
    let mut islands = Islands::new(&pieces);
    for piece in &pieces {
        for target in piece.insts.iter().filter_map(Inst::target) {
            islands.add_route(piece.stretch, starts[target.index()]);
        }
    }
    islands.number_blocks();
    let jump = |to: Operand| Block { insts: vec![Inst::new(isa::s_branch::OPCODE, &[], &[to])] };
    for (index, Piece { stretch, mut insts }) in pieces.into_iter().enumerate() {
        if islands.comes_before(index) {
            function.blocks.push(jump(islands.blocks[index].into()));
            let onward = |&to: &usize| jump(islands.toward(Start::Island(stretch), to));
            function.blocks.extend(islands.entries[stretch].keys().map(onward));
        }
        for inst in &mut insts {
            if let Some(target) = inst.target() {
                inst.uses[0] = islands.toward(Start::Stretch(stretch), starts[target.index()]);
            }
        }
        function.blocks.push(Block { insts });
    }
}

/// Where a hop starts. Island `n` lies just before stretch `n`.
#[derive(Clone, Copy)]
enum Start {
    Stretch(usize),
    Island(usize),
}

/// The routes that far branches take through the islands. A target is the index of a [`Piece`].
struct Islands {
    /// By piece.
    stretches: Vec<usize>,
    /// By piece: the block that it becomes.
    blocks: Vec<BlockId>,
    /// By island: for each far target whose route passes here, the block that jumps on towards it.
    entries: Vec<BTreeMap<usize, BlockId>>,
}

impl Islands {
    fn new(pieces: &[Piece]) -> Islands {
        let stretches: Vec<usize> = pieces.iter().map(|piece| piece.stretch).collect();
        let entries = vec![BTreeMap::new(); stretches.last().map_or(0, |last| last + 1)];
        Islands { stretches, blocks: Vec::new(), entries }
    }

    /// The island to go to, unless the target is within reach.
    fn next(&self, start: Start, to: usize) -> Option<usize> {
        match (start, self.stretches[to]) {
            (Start::Stretch(from) | Start::Island(from), far) if far > from + 1 => Some(from + 1),
            (Start::Stretch(from), far) if far + 1 < from => Some(from),
            (Start::Island(from), far) if far + 1 < from => Some(from - 1),
            _ => None,
        }
    }

    fn add_route(&mut self, stretch: usize, to: usize) {
        let mut start = Start::Stretch(stretch);
        while let Some(island) = self.next(start, to)
            && self.entries[island].insert(to, BlockId(0)).is_none()
        {
            start = Start::Island(island);
        }
    }

    /// Whether an island with entries lies right before a piece.
    fn comes_before(&self, piece: usize) -> bool {
        let stretch = self.stretches[piece];
        piece > 0 && self.stretches[piece - 1] != stretch && !self.entries[stretch].is_empty()
    }

    /// Numbers the blocks of the result. An island has one block that jumps over it, and then one
    /// for each of its entries.
    fn number_blocks(&mut self) {
        let mut next = 0;
        for piece in 0..self.stretches.len() {
            if self.comes_before(piece) {
                for entry in self.entries[self.stretches[piece]].values_mut() {
                    next += 1;
                    *entry = BlockId(next);
                }
                next += 1;
            }
            self.blocks.push(BlockId(next));
            next += 1;
        }
    }

    fn toward(&self, start: Start, to: usize) -> Operand {
        self.next(start, to).map_or(self.blocks[to], |island| self.entries[island][&to]).into()
    }
}

/// A block, or the part of one that lies between two islands.
struct Piece {
    stretch: usize,
    insts: Vec<Inst>,
}

/// Cuts blocks where islands may go. Also returns the first piece of each block.
fn cut(blocks: Vec<Block>) -> (Vec<Piece>, Vec<usize>) {
    let (mut pieces, mut starts) = (Vec::new(), Vec::new());
    let (mut stretch, mut length) = (0, 0);
    for block in blocks {
        starts.push(pieces.len());
        if length + block.insts.len() <= SPACING {
            length += block.insts.len();
            pieces.push(Piece { stretch, insts: block.insts });
            continue;
        }
        let mut insts = Vec::new();
        for inst in block.insts {
            // A relative literal must keep its distance from the `s_getpc_b64` before it.
            let is_bound = inst.uses.iter().any(|source| matches!(source, Operand::Symbol { .. }))
                || inst.opcode.format() == Format::Sopp && inst.opcode.cost() == 0;
            if length >= SPACING && !is_bound {
                pieces.push(Piece { stretch, insts: std::mem::take(&mut insts) });
                (stretch, length) = (stretch + 1, 0);
            }
            insts.push(inst);
            length += 1;
        }
        pieces.push(Piece { stretch, insts });
    }
    (pieces, starts)
}
